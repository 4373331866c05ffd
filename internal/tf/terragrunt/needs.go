package terragrunt

import (
	"crypto/sha256"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/org/lock-guard/internal/tf/module"
	"github.com/org/lock-guard/internal/tf/syntax"
)

// needs is the set of the parts of a file that bear on init, for comparing one variant with another.
type needs map[string]bool

func (n needs) includes(other needs) bool {
	for need := range other {
		if !n[need] {
			return false
		}
	}
	return true
}

// needsOfText is nil for a text that does not parse. Most units render the same few texts.
func (r *Reader) needsOfText(src []byte) needs {
	digest := sha256.Sum256(src)
	found, _ := r.needs.Get(string(digest[:]), func() (needs, *syntax.Problem) {
		body, problem := syntax.Parse("", src)
		if problem != nil {
			return nil, problem
		}
		return needsOf(body, src), nil
	})
	return found
}

func needsOf(body *hclsyntax.Body, src []byte) needs {
	found := needs{}
	written := func(b *hclsyntax.Body, name string) string {
		if attribute := b.Attributes[name]; attribute != nil {
			return strings.Join(strings.Fields(string(attribute.Expr.Range().SliceBytes(src))), " ")
		}
		return ""
	}
	for _, b := range body.Blocks {
		label := ""
		if len(b.Labels) > 0 {
			label = b.Labels[0]
		}
		switch b.Type {
		case "terraform":
			for _, inner := range b.Body.Blocks {
				for name := range inner.Body.Attributes {
					if inner.Type == "required_providers" {
						found["provider "+name], found["entry "+name+" "+written(inner.Body, name)] = true, true
					}
				}
			}
		case "provider":
			found["provider "+label] = true
			if version := written(b.Body, "version"); version != "" {
				found["version "+label+" "+version] = true
			}
		case "resource", "data", "ephemeral", "action":
			name, _, _ := strings.Cut(label, "_")
			if chosen := written(b.Body, "provider"); chosen != "" {
				name, _, _ = strings.Cut(strings.Trim(chosen, `"`), ".")
			}
			found["provider "+name] = true
		case "module":
			found["module "+written(b.Body, "source")+" "+written(b.Body, "version")] = true
		case "check", "import", module.UnknownText:
			found[string(b.Range().SliceBytes(src))] = true
		}
	}
	return found
}

// needsOfJSON takes every difference for one that matters. It is nil for a text that does not parse.
func needsOfJSON(name string, src []byte) needs {
	if _, problem := syntax.ParseJSON(name, src); problem != nil {
		return nil
	}
	return needs{strings.Join(strings.Fields(string(src)), " "): true}
}
