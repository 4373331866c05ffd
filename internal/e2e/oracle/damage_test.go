package oracle

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/org/lock-guard/internal/testkit/enginetest"
	"github.com/org/lock-guard/internal/tf/provider"
)

// lockEntry is a block of a lock, read and written here without the product's help.
type lockEntry struct {
	address, version, constraints string
	hashes                        []string
}

var (
	entryPattern = regexp.MustCompile(`(?s)\nprovider "(.*?)" \{\n  version += "(.*?)"\n(?:  constraints = "(.*?)"\n)?(.*?)\}\n`)
	hashPattern  = regexp.MustCompile(`\w+:[^"]+`)
)

func splitLock(text string) (header string, entries []lockEntry) {
	header, _, _ = strings.Cut(text, "\nprovider")
	for _, match := range entryPattern.FindAllStringSubmatch(text, -1) {
		entries = append(entries, lockEntry{address: match[1], version: match[2], constraints: match[3], hashes: hashPattern.FindAllString(match[4], -1)})
	}
	return header, entries
}

func (e lockEntry) String() string {
	text := fmt.Sprintf("\nprovider %q {\n  version     = %q\n", e.address, e.version)
	if e.constraints != "" {
		text += fmt.Sprintf("  constraints = %q\n", e.constraints)
	}
	if e.hashes != nil {
		text += "  hashes = [\n"
		for _, hash := range e.hashes {
			text += fmt.Sprintf("    %q,\n", hash)
		}
		text += "  ]\n"
	}
	return text + "}\n"
}

// damaged is a lock that has been tampered with.
type damaged struct {
	text string
	// distrusted says that an entry has no known hash, or one of no file. That is an error, though an engine may not mind.
	distrusted bool
}

// release returns the complete entry of a published version.
func (w world) release(address, version string) lockEntry {
	e := lockEntry{address: address, version: version}
	for _, hash := range w.registry.Lookup(address, version).Hashes(platforms...) {
		e.hashes = append(e.hashes, string(hash))
	}
	return e
}

// damage harms up to two entries of a complete lock, and perhaps its text.
func (g *generator) damage(lock string) damaged {
	header, entries := splitLock(lock)
	result := damaged{text: header}
	victims := g.rand.Perm(len(entries))[:min(len(entries), 1+g.rand.IntN(2))]
	for i, e := range entries {
		if !slices.Contains(victims, i) {
			result.text += e.String()
			continue
		}
		switch {
		case g.chance(55):
			e = g.damageHashes(e)
		case g.chance(50):
			e = g.damageVersion(e)
		default:
			result.text += g.damageBlock(e)
			continue
		}
		result.text += e.String()
		result.distrusted = result.distrusted || g.isDistrusted(e)
	}
	switch g.rand.IntN(16) {
	case 0:
		result.text = strings.ReplaceAll(result.text, "\n", "\r\n")
	case 1:
		result.text = "\xef\xbb\xbf" + result.text
	case 2:
		result.text = strings.TrimSuffix(strings.TrimPrefix(result.text, header), "\n") + " # A note."
	case 3:
		result.text = result.text[:g.rand.IntN(len(result.text)+1)]
	case 4:
		result.text += g.release(string(g.engine.DefaultHost())+"/acme/unused", "1.0.0").String()
	}
	return result
}

func (w world) isDistrusted(e lockEntry) bool {
	published := w.registry.Lookup(e.address, e.version)
	known := slices.ContainsFunc(e.hashes, func(h string) bool { return provider.Hash(h).IsH1() || provider.Hash(h).IsZH() })
	return !known || published != nil && slices.ContainsFunc(e.hashes, func(h string) bool {
		return provider.Hash(h).IsZH() && !slices.Contains(published.Checksums(), provider.Hash(h))
	})
}

func (g *generator) damageHashes(e lockEntry) lockEntry {
	published := g.registry.Lookup(e.address, e.version)
	own := string(published.H1(enginetest.Platform))
	drop := func(unwanted func(hash string) bool) { e.hashes = slices.DeleteFunc(slices.Clone(e.hashes), unwanted) }
	switch g.rand.IntN(11) {
	case 0:
		drop(func(h string) bool { return h == own })
	case 1:
		drop(func(h string) bool { return h != own && strings.HasPrefix(h, "h1:") })
	case 2:
		drop(func(h string) bool { return strings.HasPrefix(h, "zh:") })
	case 3:
		drop(func(h string) bool { return strings.HasPrefix(h, "h1:") })
	case 4:
		drop(func(h string) bool { return h == own || strings.HasPrefix(h, "zh:") })
	case 5:
		drop(func(string) bool { return g.chance(50) })
	case 6:
		e.hashes = pick(g, nil, []string{}, []string{"h9:x"}, []string{"nocolon"})
	case 7:
		e.hashes = append(e.hashes, pick(g, "h9:x", "zh:"+strings.Repeat("0", 64), e.hashes[0]))
	case 8:
		drop(func(h string) bool { return h == own })
		e.hashes = append(e.hashes, string(published.H1("windows_amd64")))
	case 9:
		e.hashes = g.release(e.address, pick(g, versions...)).hashes
	default:
		slices.Reverse(e.hashes)
	}
	return e
}

func (g *generator) damageVersion(e lockEntry) lockEntry {
	switch g.rand.IntN(6) {
	case 0:
		e.version = pick(g, append(versions, "7.7.7", "2.4", "v2.4.0")...)
	case 1, 2:
		e.constraints = pick(g, "", "~> 9.0", "1.0.0, 2.0.0", ">= 2.0", "= 2.4.0", "< 3.0.0, > 1.0.0", "~> 2")
	default:
		other := g.release(e.address, pick(g, versions...))
		e.version, e.hashes = other.version, other.hashes
	}
	return e
}

func (g *generator) damageBlock(e lockEntry) string {
	host, rest, _ := strings.Cut(e.address, "/")
	switch g.rand.IntN(8) {
	case 0:
		return e.String() + e.String()
	case 1:
		return "<<<<<<< HEAD" + e.String() + "=======" + g.release(e.address, pick(g, versions...)).String() + ">>>>>>> main\n"
	case 2:
		e.address = pick(g, host+"/"+strings.ToUpper(rest), rest)
	case 3, 4:
		e.address = string(g.engine.Other().DefaultHost()) + "/" + rest
	case 5:
		return strings.Replace(e.String(), "{\n", "{\n  platform = \"any\"\n", 1)
	default:
		return ""
	}
	return e.String()
}
