package registrytest

import (
	"bytes"
	"cmp"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/org/lock-guard/internal/tf/provider"
)

// object is a JSON object of a reply.
type object = map[string]any

func writeJSON(w http.ResponseWriter, document any) {
	w.Header().Set("Content-Type", "application/json")
	_, _ = w.Write(must(json.Marshal(document)))
}

func keyOf(r *http.Request) releaseKey {
	return releaseKey{r.PathValue("host"), r.PathValue("namespace"), r.PathValue("type"), r.PathValue("version")}
}

func (s *Server) serveVersions(w http.ResponseWriter, r *http.Request) {
	var versions []object
	var warnings []string
	for _, release := range s.listed(keyOf(r)) {
		warnings = append(warnings, release.Warnings...)
		version := object{"version": release.Version, "protocols": release.Protocols}
		if !release.NoPlatformList {
			platforms := []object{}
			for _, platform := range release.Platforms {
				system, arch, _ := strings.Cut(platform, "_")
				platforms = append(platforms, object{"os": system, "arch": arch})
			}
			version["platforms"] = platforms
		}
		discovered := release.discoveredOn(r.PathValue("host"))
		if !discovered.IsZero() {
			version["discovered"] = discovered.Format(time.RFC3339)
		}
		versions = append(versions, version)
	}
	if versions == nil {
		http.NotFound(w, r)
		return
	}
	writeJSON(w, object{"versions": versions, "warnings": warnings})
}

func (s *Server) serveMetadata(w http.ResponseWriter, r *http.Request) {
	key, platform := keyOf(r), r.PathValue("os")+"_"+r.PathValue("arch")
	p := s.find(key)
	if p == nil || !slices.Contains(p.Platforms, platform) {
		http.NotFound(w, r)
		return
	}
	link := func(file string) string {
		if p.RelativeLinks {
			return "pkg/" + file + "?" + SignedQuery
		}
		if p.SumsByQuery {
			file += "?platform=" + platform
		}
		return strings.Join([]string{cmp.Or(p.LinkBase, s.URL()), "releases", key.host, key.namespace, key.name, key.version, file}, "/")
	}
	sum := p.archive(platform).sum
	if p.Flaw == WrongShasum {
		sum = p.tampered(platform).sum
	}
	signingKeys := []object{}
	if p.Flaw != NoKey {
		signingKeys = append(signingKeys, object{"key_id": p.key.entity.PrimaryKey.KeyIdString(), "ascii_armor": p.key.armor})
	}
	reply := object{
		"protocols":             p.Protocols,
		"os":                    r.PathValue("os"),
		"arch":                  r.PathValue("arch"),
		"filename":              p.Filename(platform),
		"download_url":          link(p.Filename(platform)),
		"shasums_url":           link(p.stem() + "_SHA256SUMS"),
		"shasums_signature_url": link(p.stem() + "_SHA256SUMS.sig"),
		"shasum":                hex.EncodeToString(sum[:]),
		"signing_keys":          object{"gpg_public_keys": signingKeys},
	}
	if p.PackagesEverywhere || key.host == string(provider.OpenTofuHost) && !p.NoPackages {
		packages := object{}
		for _, platform := range p.Platforms {
			packages[platform] = object{"hashes": p.reported(platform), "package_size": p.archive(platform).size}
		}
		reply["packages"] = packages
	}
	writeJSON(w, reply)
}

func (p *Published) reported(platform string) []provider.Hash {
	if p.Flaw == FalseH1 {
		return []provider.Hash{p.ZH(platform), p.FalseH1For(platform)}
	}
	return []provider.Hash{p.ZH(platform), p.ArchiveH1(platform)}
}

func (s *Server) serveReleaseFile(w http.ResponseWriter, r *http.Request) {
	p := s.find(keyOf(r))
	if p == nil {
		http.NotFound(w, r)
		return
	}
	if strings.HasPrefix(r.URL.Path, "/hosts/") && r.URL.RawQuery != SignedQuery {
		http.Error(w, "the link is not signed", http.StatusForbidden)
		return
	}
	suffix := strings.TrimPrefix(r.PathValue("file"), p.stem()+"_")
	platform := strings.TrimSuffix(suffix, ".zip")
	sums, signature := p.sums, p.signature
	if only := r.URL.Query().Get("platform"); only != "" {
		sums = fmt.Appendf(nil, "%x  %s\n", p.archive(only).sum, p.Filename(only))
		signature = p.key.sign(sums)
	}
	switch {
	case suffix == "SHA256SUMS":
		serveBytes(w, r, sums)
	case suffix == "SHA256SUMS.sig":
		serveBytes(w, r, signature)
	case slices.Contains(p.Platforms, platform):
		a := p.archive(platform)
		if p.Flaw == TamperedZip {
			a = p.tampered(platform)
		}
		serveArchive(w, r, a)
	default:
		http.NotFound(w, r)
	}
}

func serveBytes(w http.ResponseWriter, r *http.Request, content []byte) {
	http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(content))
}

func serveArchive(w http.ResponseWriter, r *http.Request, a *archive) {
	// GitHub's downloads do not take a range that counts from the end.
	if strings.HasPrefix(r.Header.Get("Range"), "bytes=-") {
		http.Error(w, "Unsupported client range", http.StatusNotImplemented)
		return
	}
	w.Header().Set("ETag", `"`+hex.EncodeToString(a.sum[:])+`"`)
	a.read(func(content *io.SectionReader) { http.ServeContent(w, r, "", time.Time{}, content) })
}

// serveMirror answers index.json and VERSION.json. As the engines' own mirror
// command does, it lists each archive's h1 and no zh.
func (s *Server) serveMirror(w http.ResponseWriter, r *http.Request) {
	key := keyOf(r)
	key.version = strings.TrimSuffix(r.PathValue("document"), ".json")
	if releases := s.listed(key); key.version == "index" && releases != nil {
		versions := object{}
		for _, release := range releases {
			versions[release.Version] = object{}
		}
		writeJSON(w, object{"versions": versions})
		return
	}
	p := s.find(key)
	if p == nil {
		http.NotFound(w, r)
		return
	}
	archives := object{}
	for _, platform := range p.Platforms {
		if p.Mirrored != nil && !slices.Contains(p.Mirrored, platform) {
			continue
		}
		entry := object{"url": p.Version + "/" + p.Filename(platform)}
		if p.MirrorListsZH {
			entry["hashes"] = p.reported(platform)
		} else if !p.NoPackages {
			entry["hashes"] = p.reported(platform)[1:]
		}
		archives[platform] = entry
	}
	writeJSON(w, object{"archives": archives})
}
