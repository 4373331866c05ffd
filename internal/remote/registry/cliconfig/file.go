package cliconfig

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/hashicorp/hcl"
	"github.com/hashicorp/hcl/hcl/ast"
	"github.com/hashicorp/hcl/hcl/parser"
)

// maxFileBytes also keeps the recursive parser well within the stack.
const maxFileBytes = 256 << 10

// file has the engines' own shape, since HCL 1 decides by it how to read a block.
type file struct {
	Hosts       map[string]*hostBlock     `hcl:"host"`
	Credentials map[string]map[string]any `hcl:"credentials"`
	Helpers     map[string]*helperBlock   `hcl:"credentials_helper"`

	installations *ast.ObjectList
}

type hostBlock struct {
	Services map[string]any `hcl:"services"`
}

type helperBlock struct {
	Args []string `hcl:"args"`
}

func readFile(name string) (file, error) {
	source, err := os.Open(name)
	if err != nil {
		return file{}, err
	}
	defer source.Close()
	content, err := io.ReadAll(io.LimitReader(source, maxFileBytes+1))
	if err != nil {
		return file{}, err
	}
	return parse(content)
}

// parse reads HCL 1 or JSON. The library's errors may quote a token, so only their line is kept.
func parse(content []byte) (f file, err error) {
	switch {
	case len(content) > maxFileBytes:
		return file{}, fmt.Errorf("it is over the limit of %d KiB", maxFileBytes>>10)
	case bytes.HasPrefix(content, []byte("\xff\xfe")), bytes.HasPrefix(content, []byte("\xfe\xff")):
		return file{}, errors.New("it is saved as UTF-16; save it as UTF-8")
	}
	malformed := errors.New("it is not valid HCL or JSON of the form that the engines read")
	defer func() {
		// The library panics on some malformed strings.
		if recover() != nil {
			f, err = file{}, malformed
		}
	}()
	tree, err := hcl.ParseBytes(bytes.TrimPrefix(content, []byte("\xef\xbb\xbf")))
	if err == nil {
		err = hcl.DecodeObject(&f, tree)
		f.installations = tree.Node.(*ast.ObjectList).Filter("provider_installation")
	}
	if placed := (*parser.PosError)(nil); errors.As(err, &placed) && placed.Pos.Line > 0 {
		return file{}, fmt.Errorf("line %d: %w", placed.Pos.Line, malformed)
	}
	if err != nil {
		return file{}, malformed
	}
	return f, nil
}
