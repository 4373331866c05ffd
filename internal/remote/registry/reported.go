package registry

import (
	"context"
	"slices"

	"github.com/org/lock-guard/internal/remote/cache"
	"github.com/org/lock-guard/internal/remote/registry/ziphash"
	"github.com/org/lock-guard/internal/tf/provider"
)

// directoryBytes is enough of a zip's end to list more than a hundred files.
const directoryBytes = 16 << 10

// reportedH1 returns the one h1 among hashes, if they are those of the package with the given zh.
func reportedH1(hashes []provider.Hash, zh provider.Hash) []provider.Hash {
	h1s := slices.DeleteFunc(slices.Clone(hashes), func(h provider.Hash) bool { return !h.IsH1() })
	if len(h1s) != 1 || !wellFormed(h1s[0]) || !slices.Contains(hashes, zh) {
		return nil
	}
	return h1s
}

func (o *origin) reported(key packageKey) provider.Hash {
	if stated := key.packageRecord().Stated; len(stated) == 1 && o.lenient(key.id.Address) {
		return stated[0]
	}
	return ""
}

// reportHolds reports whether the zip lists nothing but its files. OpenTofu's registry hashes
// every entry, while the engines verify what is unpacked.
func (o *origin) reportHolds(ctx context.Context, key packageKey) bool {
	return o.layout(ctx, key) == ziphash.FilesOnly
}

// layout reads the directory at the end of a zip. It is empty if that cannot be had alone.
func (o *origin) layout(ctx context.Context, key packageKey) ziphash.Layout {
	zh := key.packageRecord().ZH
	// A download meets the same failure, and reports it.
	layout, _ := o.layouts.Do(ctx, zh, func() (ziphash.Layout, error) {
		if layout, found := cache.Get[ziphash.Layout](o.cache, layoutKind, string(zh)); found {
			return layout, nil
		}
		m, err := o.getMetadata(ctx, key.id, key.platform)
		if err != nil {
			return "", err
		}
		size := m.packages[key.platform.String()].Size
		if m.shasum != zh || size <= 0 {
			return "", nil
		}
		// The range is explicit, since GitHub's downloads refuse one that counts from the end.
		request, length := packageRequest(m.download, o.engine, false), min(size, directoryBytes)
		end, err := o.hosts.web.GetRange(ctx, request, size-length, length)
		layout := ziphash.LayoutOf(end, size)
		if layout != "" {
			cache.Put(o.cache, layoutKind, string(zh), layout)
		}
		return layout, err
	})
	return layout
}
