package cliconfig

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl"
	"github.com/hashicorp/hcl/hcl/ast"
	svchost "github.com/hashicorp/terraform-svchost"

	"github.com/org/lock-guard/internal/tf/provider"
)

// MethodKind is the type of a block in provider_installation.
type MethodKind string

// The kinds of method.
const (
	Direct           MethodKind = "direct"
	NetworkMirror    MethodKind = "network_mirror"
	FilesystemMirror MethodKind = "filesystem_mirror"
	OCIMirror        MethodKind = "oci_mirror"
)

// Source is a place that providers come from.
type Source struct {
	Kind MethodKind
	// Location is a mirror's URL or folder.
	Location       string
	TrustAllHashes bool
}

// Installation is a provider_installation block.
type Installation struct {
	// Err says what is wrong with the block, which matters only to those who follow it.
	Err     error
	methods []method
}

type method struct {
	Source
	include, exclude []pattern
}

// pattern is an address in which a part may be "*".
type pattern provider.Address

func (p pattern) matches(address provider.Address) bool {
	return (p.Host == "*" || p.Host == address.Host) && (p.Namespace == "*" || p.Namespace == address.Namespace) && (p.Type == "*" || p.Type == address.Type)
}

// Sources returns the places in which init seeks a provider, in order.
func (i *Installation) Sources(address provider.Address) (sources []Source) {
	matches := func(p pattern) bool { return p.matches(address) }
	for _, m := range i.methods {
		if !slices.ContainsFunc(m.exclude, matches) && (len(m.include) == 0 || slices.ContainsFunc(m.include, matches)) {
			sources = append(sources, m.Source)
		}
	}
	return sources
}

// readInstallation returns a file's provider_installation block, or nil. It reads the syntax tree, since the order of the methods counts.
func readInstallation(blocks *ast.ObjectList, engine provider.Engine) *Installation {
	if len(blocks.Items) == 0 {
		return nil
	}
	// The parser of JSON turns an object that holds only objects into one labelled block for each.
	items := blocks.Children().Items
	for _, block := range blocks.Elem().Items {
		body, isBlock := block.Val.(*ast.ObjectType)
		if !isBlock || len(blocks.Items) > 1 {
			return &Installation{Err: errOneBlock}
		}
		items = body.List.Items
	}
	methods, err := readMethods(items, engine)
	return &Installation{methods: methods, Err: err}
}

var errOneBlock = errors.New("it must be a single block")

func readMethods(items []*ast.ObjectItem, engine provider.Engine) (methods []method, err error) {
	for _, item := range items {
		var block struct {
			Path           string   `hcl:"path"`
			URL            string   `hcl:"url"`
			Include        []string `hcl:"include"`
			Exclude        []string `hcl:"exclude"`
			TrustAllHashes bool     `hcl:"trust_all_hashes"`
		}
		kind := MethodKind(strings.Trim(item.Keys[0].Token.Text, `"`))
		if kind == "dev_overrides" {
			// It changes nothing in a lock.
			continue
		}
		if !slices.Contains([]MethodKind{Direct, NetworkMirror, FilesystemMirror, OCIMirror}, kind) {
			return nil, fmt.Errorf("%.50q is not a method; use direct, network_mirror or filesystem_mirror", kind)
		}
		if hcl.DecodeObject(&block, item.Val) != nil {
			return nil, fmt.Errorf("its %s block is malformed; include and exclude are lists of strings", kind)
		}
		m := method{Source: Source{Kind: kind, TrustAllHashes: block.TrustAllHashes}}
		switch kind {
		case NetworkMirror:
			if m.Location = block.URL; !strings.HasPrefix(block.URL, "https://") {
				return nil, errors.New("its network_mirror block needs an https url")
			}
		case FilesystemMirror:
			if m.Location = block.Path; block.Path == "" {
				return nil, errors.New("its filesystem_mirror block needs a path")
			}
		}
		if m.include, err = parsePatterns(block.Include, engine); err != nil {
			return nil, err
		}
		if m.exclude, err = parsePatterns(block.Exclude, engine); err != nil {
			return nil, err
		}
		methods = append(methods, m)
	}
	return methods, nil
}

func parsePatterns(texts []string, engine provider.Engine) (patterns []pattern, err error) {
	for _, text := range texts {
		parts := strings.Split(strings.ToLower(text), "/")
		if len(parts) == 2 {
			parts = slices.Insert(parts, 0, engine.DefaultHost().String())
		}
		if len(parts) != 3 || parts[0] == "*" && parts[1] != "*" || parts[1] == "*" && parts[2] != "*" ||
			slices.ContainsFunc(parts, func(part string) bool { return part == "" || part != "*" && strings.Contains(part, "*") }) {
			return nil, fmt.Errorf("%.100q is not a pattern; write [HOST/]NAMESPACE/TYPE, with * for the last parts only", text)
		}
		p := pattern{Host: "*", Namespace: parts[1], Type: parts[2]}
		if parts[0] != "*" {
			if p.Host, err = svchost.ForComparison(parts[0]); err != nil {
				return nil, fmt.Errorf("the pattern %.100q does not start with a host name", text)
			}
		}
		patterns = append(patterns, p)
	}
	return patterns, nil
}
