package suggest

import (
	"cmp"
	"errors"
	"go/ast"
	"go/parser"
	"go/scanner"
	"go/token"
	"iter"
	"slices"
	"strings"
)

const clause = "package main;"

// endings finish a statement that is cut short: none, the head of a block, the
// first clause of an if or a for, a case, the operand of go or defer, and the left of an assignment.
var endings = []string{"", " {}", "; true {}", ";; {}", ":", "()", " = _"}

const (
	mostOpen     = 8 // brackets between the cursor and a statement that needs an ending
	mostMistakes = 4 // lines above the cursor that do not parse
)

// parseCut parses code that stops at the cursor, and returns the position of its end.
func parseCut(positions *token.FileSet, code string) (*ast.File, token.Pos) {
	head, tail := repair(code)
	file, _ := parser.ParseFile(positions, "", head+tail, parseMode) // what does parse is still of use
	return file, file.FileStart + token.Pos(len(head))
}

// repair returns a file in two parts, of which the first ends as the code does.
func repair(code string) (head, tail string) {
	for range mostMistakes + 1 {
		// Statements may still lack their main. Of the two readings, the one that gets further is meant.
		furthest := -1
		for _, start := range []string{clause, clause + "func main() {"} {
			tail, mistake := finish(start + code)
			if mistake < 0 {
				return start + code, tail
			}
			if at := mistake - len(start); at > furthest {
				head, furthest = start, at
			}
		}
		if furthest < 0 || furthest > strings.LastIndexByte(code, '\n') {
			break
		}
		code = withoutLine(code, furthest)
	}
	return cmp.Or(head, clause) + code, closersOf(head + code)
}

// finish closes the open brackets, and tries each ending between each two of them.
// It returns the offset of a mistake that none of that mends, or else -1.
func finish(head string) (tail string, mistake int) {
	closers := closersOf(head)
	for _, ending := range endings {
		for i := range min(len(closers), mostOpen) + 1 {
			tail = closers[:i] + ending + closers[i:]
			_, err := parser.ParseFile(token.NewFileSet(), "", head+tail, parser.SkipObjectResolution)
			mistakes, failed := errors.AsType[scanner.ErrorList](err)
			if !failed {
				return tail, -1
			}
			mistake = max(mistake, mistakes[0].Pos.Offset)
		}
	}
	return "", mistake
}

// withoutLine takes out the line around an offset, but for the blocks that it opens or closes.
func withoutLine(code string, offset int) string {
	start, end := strings.LastIndexByte(code[:offset], '\n')+1, offset+strings.IndexByte(code[offset:], '\n')
	var braces strings.Builder
	for t := range tokens(code[start:end]) {
		if t.kind == token.LBRACE || t.kind == token.RBRACE {
			braces.WriteString(t.kind.String() + ";")
		}
	}
	return code[:start] + braces.String() + code[end:]
}

// closersOf returns the brackets that code leaves to be closed.
func closersOf(code string) string {
	var closers []byte
	for t := range tokens(code) {
		switch t.kind {
		case token.LPAREN, token.LBRACK, token.LBRACE:
			closers = append(closers, ")]}"[strings.Index("([{", t.kind.String())])
		case token.RPAREN, token.RBRACK, token.RBRACE:
			closers = closers[:max(len(closers)-1, 0)]
		}
	}
	slices.Reverse(closers)
	return string(closers)
}

// tokenEnd returns where the name or the literal at the cursor ends, or else the cursor.
func tokenEnd(code string, cursor int) int {
	for t := range tokens(code) {
		if t.kind.IsLiteral() && t.start <= cursor && cursor <= t.end {
			return min(t.end, len(code))
		}
	}
	return cursor
}

type lexeme struct {
	kind       token.Token
	start, end int // the end of a name or a literal
}

func tokens(code string) iter.Seq[lexeme] {
	return func(yield func(lexeme) bool) {
		var s scanner.Scanner
		file := token.NewFileSet().AddFile("", -1, len(code))
		s.Init(file, []byte(code), nil, 0)
		for {
			pos, kind, text := s.Scan()
			if kind == token.EOF || !yield(lexeme{kind, file.Offset(pos), file.Offset(pos) + len(text)}) {
				return
			}
		}
	}
}
