package registrytest

import (
	"net/http"
	"slices"
	"strings"
)

// Kind sorts requests by what they ask for.
type Kind string

// The kinds of request. A mirror's documents count as Versions and Metadata.
const (
	Discovery Kind = "discovery"
	Versions  Kind = "versions"
	Metadata  Kind = "metadata"
	Checksums Kind = "checksums"
	Signature Kind = "signature"
	Package   Kind = "package"
	// Part is a request for a range of a package that has both ends, as that for a zip's directory.
	Part           Kind = "part"
	Dates          Kind = "dates"
	ModuleVersions Kind = "module versions"
	ModuleLocation Kind = "module location"
	// File is a module's archive, or anything else of ServeFile.
	File  Kind = "file"
	Other Kind = "other"
)

// Request is a request that the server received.
type Request struct {
	Kind Kind
	// Path holds the registry's host and the address, as in /hosts/HOST/v1/providers/NAMESPACE/TYPE/versions.
	Path          string
	Authorization string
	Range         string
}

// Requests returns the requests so far, in order.
func (s *Server) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

// Count counts the requests of the given kinds, or all if none is given.
func (s *Server) Count(kinds ...Kind) int {
	count := 0
	for _, request := range s.Requests() {
		if len(kinds) == 0 || slices.Contains(kinds, request.Kind) {
			count++
		}
	}
	return count
}

// ResetRequests forgets the requests so far.
func (s *Server) ResetRequests() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.requests = nil
}

func kindOf(r *http.Request) Kind {
	file, document := r.PathValue("file"), r.PathValue("document")
	isModule, hasVersion := r.PathValue("system") != "", r.PathValue("version") != ""
	switch {
	case strings.HasPrefix(r.URL.Path, "/.well-known/"):
		return Discovery
	case strings.HasPrefix(r.URL.Path, "/files/"):
		return File
	case r.PathValue("host") == "" && r.PathValue("type") != "":
		return Dates
	case r.PathValue("host") == "":
		return Other
	case isModule && hasVersion:
		return ModuleLocation
	case isModule:
		return ModuleVersions
	case strings.HasSuffix(file, "SHA256SUMS"):
		return Checksums
	case strings.HasSuffix(file, ".sig"):
		return Signature
	case file != "" && r.Header.Get("Range") != "" && !strings.HasSuffix(r.Header.Get("Range"), "-"):
		return Part
	case file != "":
		return Package
	case hasVersion || document != "" && document != "index.json":
		return Metadata
	}
	return Versions
}

// authorized reports whether r bears the token, if its kind needs one. The caller holds the lock.
func (s *Server) authorized(r *http.Request, kind Kind) bool {
	if wanted, guarded := s.authorizations[kind]; guarded {
		return r.Header.Get("Authorization") == wanted
	}
	host := s.Host()
	if strings.HasPrefix(r.URL.Path, "/hosts/") {
		host = r.PathValue("host")
	}
	token, required := s.tokens[host]
	guarded := []Kind{Discovery, Versions, Metadata, ModuleVersions, ModuleLocation}
	return !required || !slices.Contains(guarded, kind) || r.Header.Get("Authorization") == "Bearer "+token
}
