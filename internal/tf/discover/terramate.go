package discover

import (
	"bytes"
	"path"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/org/lock-guard/internal/tf/syntax"
)

func isTerramateFile(name string) bool {
	return strings.HasSuffix(name, ".tm.hcl") || strings.HasSuffix(name, ".tm")
}

// readTerramate looks for a stack block. Terramate's generated files are
// committed, so a stack is otherwise read as a plain root is.
func (r *repository) readTerramate(f *folder) {
	if len(f.configs) == 0 {
		return
	}
	for _, name := range f.terramate {
		name = path.Join(f.path, name)
		src := r.content(name)
		if !bytes.Contains(src, []byte("stack")) {
			continue
		}
		body, problem := syntax.Parse(name, src)
		if problem == nil && slices.ContainsFunc(body.Blocks, func(b *hclsyntax.Block) bool { return b.Type == "stack" }) {
			f.isTerramate = true
			f.reads = append(f.reads, name)
			return
		}
	}
}

func byTerramate(f *folder) classification {
	if f.isTerramate {
		return isRoot("is a Terramate stack")
	}
	return classification{}
}
