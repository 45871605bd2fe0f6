package dataset

import (
	"fmt"
	"strings"
)

// What to do about a format that is not read.
const (
	saveAs   = "save it as xlsx or CSV, with no password"
	unpackIt = "unpack it first"
)

func viaPandas(reader string) string {
	return "convert it, as with pandas." + reader + `(FILE).to_parquet("table.parquet")`
}

// foreignFormats are those that people have their tables in, and that are not read. Each has one of its signatures at an offset.
var foreignFormats = []struct {
	name, advice string
	offset       int
	signatures   []string
}{
	{"a Stata file", viaPandas("read_stata"), 0, []string{"<stata_dta>"}},
	{"a Stata file", viaPandas("read_stata"), 1, []string{"\x01\x01\x00", "\x02\x01\x00"}}, // before Stata 13: release, byte order, 1, 0
	{"an SPSS file", viaPandas("read_spss"), 0, []string{"$FL2", "$FL3"}},
	{"a SAS file", viaPandas("read_sas"), 12, []string{"\xc2\xea\x81\x60\xb3\x14\x11\xcf", "D*******LIB"}},
	{"an Arrow or Feather file", viaPandas("read_feather"), 0, []string{"ARROW1\x00", "FEA1\x00"}},
	{"an old or encrypted Excel file", saveAs, 0, []string{"\xd0\xcf\x11\xe0"}},
	{"a file of R's", "save the table with write.csv", 0, []string{"RDX2\n", "RDX3\n", "X\n\x00\x00\x00"}},
	{"a MATLAB file", "save the table with writematrix or writetable", 0, []string{"MATLAB 5.0 MAT-file", "MATLAB 7.3 MAT-file"}},
	{"an HDF5 or netCDF file", "save the table as Parquet or CSV", 0, []string{"\x89HDF", "CDF\x01", "CDF\x02"}},
	{"an SQLite database", "save the table as Parquet or CSV", 0, []string{"SQLite format 3\x00"}},
	{"a Python pickle", "save the table as Parquet or CSV", 0, []string{"\x80\x02", "\x80\x03", "\x80\x04", "\x80\x05"}},
	{"an encrypted Parquet file", "save it without encryption", 0, []string{"PARE\x15", "PARE\x1c"}},
	{"a GIF, TIFF, WebP or HEIC image", "save it as PNG or JPEG", 0, []string{"GIF87a", "GIF89a", "II*\x00", "MM\x00*"}},
	{"a GIF, TIFF, WebP or HEIC image", "save it as PNG or JPEG", 8, []string{"WEBPVP8", "heic\x00"}},
	{"a tar archive", unpackIt, 257, []string{"ustar\x00", "ustar  \x00"}},
	{"a bzip2 file", unpackIt, 4, []string{"1AY&SY"}},
	{"an xz file", unpackIt, 0, []string{"\xfd7zXZ\x00"}},
	{"a Zstandard file", unpackIt, 0, []string{"\x28\xb5\x2f\xfd"}},
	{"a 7z or RAR archive", unpackIt, 0, []string{"7z\xbc\xaf\x27\x1c", "Rar!\x1a\x07"}},
}

// identify returns the format of a file that starts with head, or an error that names a format that is not read.
func identify(head string) (string, error) {
	switch {
	case strings.HasPrefix(head, "PK\x03\x04"), strings.HasPrefix(head, "PK\x05\x06"):
		return "zip", nil
	case strings.HasPrefix(head, "PAR1\x15"):
		return "Parquet", nil
	case strings.HasPrefix(head, "\x93NUMPY"):
		return "npy", nil
	case strings.HasPrefix(head, "\x89PNG"), strings.HasPrefix(head, "\xff\xd8\xff"):
		return photographFormat, nil
	}
	for _, f := range foreignFormats {
		for _, signature := range f.signatures {
			if strings.HasPrefix(head[min(f.offset, len(head)):], signature) {
				return "", notRead(f.name, f.advice)
			}
		}
	}
	return "text", nil
}

func notRead(what, advice string) error {
	return fmt.Errorf("this is %s, which hnfalab does not read; %s", what, advice)
}
