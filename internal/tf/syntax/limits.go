package syntax

import "fmt"

// The limits on what is read. Each is far above real use.
const (
	// MaxFileSize is the size in bytes of the largest file that is read.
	MaxFileSize = 16 << 20
	// MaxDepth bounds the nesting of blocks, brackets and templates, and the
	// length of a chain of operators. The parser and the evaluator recurse on each.
	MaxDepth = 1000
	// MaxTokens bounds a text for which a whole syntax tree is built, at some 400 bytes a token.
	MaxTokens = 500_000
	// MaxDigits bounds a number's length and magnitude. Printing one takes quadratic time.
	MaxDigits = 1000

	// maxJoinCost is about a second of hclsyntax's quadratic joining of a template's pieces.
	maxJoinCost = 3e9
)

func checkSize(name string, src []byte) *Problem {
	if len(src) <= MaxFileSize {
		return nil
	}
	return &Problem{Pos: Pos{File: name}, Message: "the file was not read: " + ErrTooLarge.Error(), Hint: "split it", OverLimit: true}
}

func tooDeep(pos Pos) *Problem {
	return &Problem{
		Pos:     pos,
		Message: fmt.Sprintf("brackets, blocks or operators are nested deeper than the limit of %d levels", MaxDepth),
		Hint:    "split the expression",
	}
}
