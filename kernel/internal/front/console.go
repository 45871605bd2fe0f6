package front

import (
	"go/scanner"
	"go/token"
	"regexp"
	"strings"

	"github.com/hnfalab/hnfalab/kernel/internal/wire"
)

// isComplete tells a console whether Enter should run what has been typed, or start another line.
func isComplete(m wire.Message) (any, error) {
	var request struct{ Code string }
	if err := m.Decode(&request); err != nil {
		return nil, err
	}
	if !unfinished(request.Code) {
		return wire.Fields{"status": "complete"}, nil
	}
	last := lastLine(request.Code)
	return wire.Fields{"status": "incomplete", "indent": last[:len(last)-len(strings.TrimLeft(last, " \t"))]}, nil
}

var (
	opensBody = regexp.MustCompile(`(?m)^[ \t]*(%%|%main\b)`)
	opensText = regexp.MustCompile(`(?m)^[ \t]*%%\w`) // a body that is not Go
	notGo     = regexp.MustCompile(`(?m)^[ \t]*[%#!](.*\\\n)*.*`)
)

// unfinished reports whether a line is continued, a body has not been ended by a blank line, or Go code is left open.
func unfinished(cell string) bool {
	return strings.HasSuffix(cell, `\`) ||
		opensBody.MatchString(cell) && strings.TrimSpace(lastLine(cell)) != "" ||
		!opensText.MatchString(cell) && leftOpen(notGo.ReplaceAllString(cell, ""))
}

func lastLine(cell string) string { return cell[strings.LastIndexByte(cell, '\n')+1:] }

// leftOpen reports whether Go code ends inside brackets, a raw string or a comment.
func leftOpen(code string) (open bool) {
	var s scanner.Scanner
	s.Init(token.NewFileSet().AddFile("", -1, len(code)), []byte(code), func(_ token.Position, problem string) {
		open = open || problem == "raw string literal not terminated" || problem == "comment not terminated"
	}, 0)
	for depth := 0; ; {
		switch _, t, _ := s.Scan(); t {
		case token.LPAREN, token.LBRACK, token.LBRACE:
			depth++
		case token.RPAREN, token.RBRACK, token.RBRACE:
			depth--
		case token.EOF:
			return open || depth > 0
		default:
		}
	}
}
