// Package canvas holds the surfaces that figures are drawn on. Each is gonum/plot's own, unless
// a measured gain or Unicode needs another:
//
//   - SVG is gonum's vgsvg, to which we add a text alternative and a choice of fonts.
//   - PNG is ours, for speed. On twelve jagged series of 5,000 rows, vgimg takes six times the
//     CPU time and writes a file 1.7 times the size; on 200 rows, twice the time.
//   - PDF is ours, for Unicode. It rests on fpdf as vgpdf does, but vgpdf encodes text as cp1252,
//     which has no Greek and no minus sign.
//
// [Text] measures and places a line whose characters the bundled fonts lack, in installed ones.
package canvas
