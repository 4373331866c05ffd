package pin

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/org/lock-guard/internal/tf/module"
	"github.com/org/lock-guard/internal/tf/provider"
	"github.com/org/lock-guard/internal/tf/syntax"
)

// rank is 0 for a provider that its bare type stands for, and 1 for any other.
func (r *root) rank(address provider.Address) int {
	if address.Host == r.engine.DefaultHost() && address.Namespace == provider.DefaultNamespace && address.Type != provider.BuiltIn().Type {
		return 0
	}
	return 1
}

// localName returns a name for a provider that has no entry. Declaring it changes the meaning of no block.
func (r *root) localName(address provider.Address) string {
	meaning, taken := r.layout.Names[address.Type]
	if meaning == address || !taken && r.rank(address) == 0 && isPlainName(address.Type) {
		return address.Type
	}
	qualified := strings.ReplaceAll(address.Namespace, "_", "-") + "-" + address.Type
	for _, name := range []string{address.Type, qualified} {
		if r.isFree(name) {
			return name
		}
	}
	if !isPlainName(qualified) {
		qualified = "provider"
	}
	for n := 2; ; n++ {
		if name := qualified + "-" + strconv.Itoa(n); r.isFree(name) {
			return name
		}
	}
}

var identifier = regexp.MustCompile(`^[a-z][a-z0-9-]*$`)

func isPlainName(name string) bool { return identifier.MatchString(name) && module.IsLocalName(name) }

func (r *root) isFree(name string) bool {
	if _, taken := r.layout.Names[name]; taken || !isPlainName(name) || name == provider.BuiltIn().Type {
		return false
	}
	word := regexp.MustCompile(`(^|[^\w-])` + name + `($|[^\w-])`)
	return !slices.ContainsFunc(r.mentions, word.MatchString)
}

// mentionsIn returns the texts that refer to providers by name but do not require them.
func mentionsIn(body syntax.Body) []string {
	var texts []string
	for _, block := range body.Blocks {
		switch block.Type {
		case "module", "import", "removed":
			for _, attribute := range block.Attributes {
				if attribute.Name == "providers" || attribute.Name == "provider" {
					texts = append(texts, attribute.Value.Text)
				}
			}
		case "terraform":
			for _, inner := range block.Blocks {
				if inner.Type == "provider_meta" {
					texts = append(texts, inner.Labels...)
				}
			}
		}
	}
	return texts
}
