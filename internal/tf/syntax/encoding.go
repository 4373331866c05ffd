package syntax

import (
	"bytes"
	"strings"
)

const byteOrderMark = "\xef\xbb\xbf"

// notText replaces a parser's problem if the text holds a NUL, as UTF-16 and
// binary files do: the parsers call that only an invalid character.
func notText(name, text string) *Problem {
	if !strings.Contains(text, "\x00") {
		return nil
	}
	return &Problem{
		Pos:     Pos{File: name},
		Message: "the file is not UTF-8 text",
		Hint:    "if it is UTF-16, save it as UTF-8; if it is binary, restore, decrypt or remove it",
	}
}

// Text returns a plain text file's content without its byte order mark, and with LF at the end of each line.
func Text(name string, src []byte) (string, *Problem) {
	problem := notText(name, string(src))
	if problem != nil {
		return "", problem
	}
	return strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(strings.TrimPrefix(string(src), byteOrderMark)), nil
}

// CheckLineEndings refuses a file whose lines end in CR alone. HCL sees one
// line in it, so if it starts with a comment it would be read as empty.
func CheckLineEndings(name string, src []byte) *Problem {
	if bytes.IndexByte(src, '\n') >= 0 || bytes.IndexByte(bytes.TrimRight(src, "\r"), '\r') < 0 {
		return nil
	}
	return &Problem{Pos: Pos{File: name}, Message: "the file's lines end in CR alone", Hint: "save it with LF or CRLF"}
}
