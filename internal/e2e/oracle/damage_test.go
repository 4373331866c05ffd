package oracle

import (
	"slices"
	"strings"

	"github.com/org/lock-guard/internal/testkit"
	"github.com/org/lock-guard/internal/testkit/enginetest"
	"github.com/org/lock-guard/internal/tf/provider"
)

// damaged is a lock that has been tampered with.
type damaged struct {
	text string
	// distrusted says that an entry has no known hash, or one of no file. That is an error, though an engine may not mind.
	distrusted bool
}

// release returns the complete entry of a published version.
func (w world) release(address, version string) testkit.LockEntry {
	return testkit.LockEntry{Address: address, Version: version, Hashes: w.Registry.Lookup(address, version).Hashes(platforms...)}
}

// damage harms up to two entries of a complete lock, and perhaps its text.
func (g *generator) damage(lock string) damaged {
	header, entries := testkit.SplitLock(lock)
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

func (w world) isDistrusted(e testkit.LockEntry) bool {
	published := w.Registry.Lookup(e.Address, e.Version)
	known := slices.ContainsFunc(e.Hashes, func(h provider.Hash) bool { return h.IsH1() || h.IsZH() })
	return !known || published != nil && slices.ContainsFunc(e.Hashes, func(h provider.Hash) bool {
		return h.IsZH() && !slices.Contains(published.Checksums(), h)
	})
}

func (g *generator) damageHashes(e testkit.LockEntry) testkit.LockEntry {
	published := g.Registry.Lookup(e.Address, e.Version)
	own := published.H1(enginetest.Platform)
	drop := func(unwanted func(provider.Hash) bool) {
		e.Hashes = slices.DeleteFunc(slices.Clone(e.Hashes), unwanted)
	}
	switch g.rand.IntN(11) {
	case 0:
		drop(func(h provider.Hash) bool { return h == own })
	case 1:
		drop(func(h provider.Hash) bool { return h != own && h.IsH1() })
	case 2:
		drop(provider.Hash.IsZH)
	case 3:
		drop(provider.Hash.IsH1)
	case 4:
		drop(func(h provider.Hash) bool { return h == own || h.IsZH() })
	case 5:
		drop(func(provider.Hash) bool { return g.chance(50) })
	case 6:
		e.Hashes = pick(g, nil, []provider.Hash{}, []provider.Hash{"h9:x"}, []provider.Hash{"nocolon"})
	case 7:
		e.Hashes = append(e.Hashes, pick(g, "h9:x", provider.Hash("zh:"+strings.Repeat("0", 64)), e.Hashes[0]))
	case 8:
		drop(func(h provider.Hash) bool { return h == own })
		e.Hashes = append(e.Hashes, published.H1("windows_amd64"))
	case 9:
		e.Hashes = g.release(e.Address, pick(g, versions...)).Hashes
	default:
		slices.Reverse(e.Hashes)
	}
	return e
}

func (g *generator) damageVersion(e testkit.LockEntry) testkit.LockEntry {
	switch g.rand.IntN(6) {
	case 0:
		e.Version = pick(g, append(versions, "7.7.7", "2.4", "v2.4.0")...)
	case 1, 2:
		e.Constraints = pick(g, "", "~> 9.0", "1.0.0, 2.0.0", ">= 2.0", "= 2.4.0", "< 3.0.0, > 1.0.0", "~> 2")
	default:
		other := g.release(e.Address, pick(g, versions...))
		e.Version, e.Hashes = other.Version, other.Hashes
	}
	return e
}

func (g *generator) damageBlock(e testkit.LockEntry) string {
	host, rest, _ := strings.Cut(e.Address, "/")
	switch g.rand.IntN(8) {
	case 0:
		return e.String() + e.String()
	case 1:
		return "<<<<<<< HEAD" + e.String() + "=======" + g.release(e.Address, pick(g, versions...)).String() + ">>>>>>> main\n"
	case 2:
		e.Address = pick(g, host+"/"+strings.ToUpper(rest), rest)
	case 3, 4:
		e.Address = string(g.engine.Other().DefaultHost()) + "/" + rest
	case 5:
		return strings.Replace(e.String(), "{\n", "{\n  platform = \"any\"\n", 1)
	default:
		return ""
	}
	return e.String()
}
