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
