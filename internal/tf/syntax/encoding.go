package syntax

import (
	"bytes"
	"fmt"
)

const byteOrderMark = "\xef\xbb\xbf"

// checkEncoding names the cause for a file that is too large, or plainly not UTF-8 text.
func checkEncoding(name string, src []byte) *Problem {
	switch {
	case len(src) > MaxFileSize:
		return &Problem{Pos: Pos{File: name}, Message: "the file was not read: " + ErrTooLarge.Error(), Hint: "split it"}
	case isUTF16(src):
		return &Problem{
			Pos:     Pos{File: name},
			Message: "the file is in UTF-16, as Windows PowerShell's > writes it",
			Hint:    "save it as UTF-8",
		}
	}
	return nil
}

// CheckLineEndings refuses a file whose lines end in CR alone. HCL sees one
// line in it, so if it starts with a comment it would be read as empty.
func CheckLineEndings(name string, src []byte) *Problem {
	if bytes.IndexByte(src, '\n') >= 0 || bytes.IndexByte(bytes.TrimRight(src, "\r"), '\r') < 0 {
		return nil
	}
	return &Problem{Pos: Pos{File: name}, Message: "the file's lines end in CR alone", Hint: "save it with LF or CRLF"}
}

func isUTF16(src []byte) bool {
	if bytes.HasPrefix(src, []byte{0xff, 0xfe}) || bytes.HasPrefix(src, []byte{0xfe, 0xff}) {
		return true
	}
	// Without a mark, every other byte of ASCII text is zero.
	const sample = 8
	if len(src) < sample {
		return false
	}
	for i := 1; i < sample; i++ {
		if (src[i] == 0) == (src[i-1] == 0) {
			return false
		}
	}
	return true
}

func tooDeep(pos Pos) *Problem {
	return &Problem{
		Pos:     pos,
		Message: fmt.Sprintf("brackets, blocks or operators are nested deeper than the limit of %d levels", MaxDepth),
		Hint:    "split the expression",
	}
}
