package registrytest

import (
	"net/http"
	"slices"
	"strings"
)

// Module describes one version of a registry module.
type Module struct {
	// Source is [HOST/]NAMESPACE/NAME/SYSTEM. Without a host, both public registries have the module.
	Source  string
	Version string
	// Files are served as a zip, unless there is a Location.
	Files map[string]string
	// Subdir is added to the zip's location, after "//".
	Subdir string
	// Relative gives the zip's location as a path from the server's top.
	Relative bool
	// Location is given as it is, such as a git URL.
	Location string
	Reply    ReplyForm
}

// ReplyForm is the way in which a registry tells a module's location.
type ReplyForm int

// The forms of reply.
const (
	// HeaderReply is 204 with X-Terraform-Get, which suits both engines.
	HeaderReply ReplyForm = iota
	// BodyReply is 200 with a JSON location, which suits OpenTofu only.
	BodyReply
	// BothReply is 200 with the header and the body.
	BothReply
	// ArchiveReply is BodyReply with use_registry_credentials false, and CredentialsReply with it true.
	ArchiveReply
	CredentialsReply
)

type moduleKey struct{ host, path, version string }

type publishedModule struct {
	location string
	reply    ReplyForm
}

// PublishModule adds a version of a module, or replaces it.
func (s *Server) PublishModule(module Module) {
	hosts, parts := splitHost(module.Source, 3)
	path, location := strings.Join(parts, "/"), module.Location
	if location == "" {
		files := map[string][]byte{}
		for name, content := range module.Files {
			files[name] = []byte(content)
		}
		location = s.ServeFile("modules/"+strings.ToLower(module.Source)+"/"+module.Version+".zip", Zip(files))
		if module.Relative {
			location = strings.TrimPrefix(location, s.URL())
		}
		if module.Subdir != "" {
			location += "//" + module.Subdir
		}
	}
	for _, host := range hosts {
		s.AddHost(host)
		s.mu.Lock()
		s.modules[moduleKey{host, path, module.Version}] = publishedModule{location, module.Reply}
		s.mu.Unlock()
	}
}

// ServeFile serves content, such as a module archive, and returns its URL, which ends in name.
func (s *Server) ServeFile(name string, content []byte) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.files[name] = content
	return s.URL() + "/files/" + name
}

func (s *Server) serveFile(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	content, found := s.files[r.PathValue("name")]
	s.mu.Unlock()
	if !found {
		http.NotFound(w, r)
		return
	}
	serveArchive(w, r, newArchive(content, ""))
}

// moduleVersions returns the versions of the module that r names, as they were published.
func (s *Server) moduleVersions(r *http.Request) map[string]publishedModule {
	path := strings.ToLower(r.PathValue("namespace") + "/" + r.PathValue("name") + "/" + r.PathValue("system"))
	versions := map[string]publishedModule{}
	s.mu.Lock()
	defer s.mu.Unlock()
	for key, module := range s.modules {
		if key.host == r.PathValue("host") && key.path == path {
			versions[key.version] = module
		}
	}
	return versions
}

func (s *Server) serveModuleVersions(w http.ResponseWriter, r *http.Request) {
	var versions []map[string]string
	for version := range s.moduleVersions(r) {
		versions = append(versions, map[string]string{"version": version})
	}
	if versions == nil {
		http.NotFound(w, r)
		return
	}
	slices.SortFunc(versions, func(a, b map[string]string) int { return strings.Compare(a["version"], b["version"]) })
	writeJSON(w, object{"modules": []object{{"versions": versions}}})
}

func (s *Server) serveModuleLocation(w http.ResponseWriter, r *http.Request) {
	versions := s.moduleVersions(r)
	module, found := versions[r.PathValue("version")]
	if !found {
		module, found = versions["v"+r.PathValue("version")]
	}
	if !found {
		http.NotFound(w, r)
		return
	}
	if module.reply == HeaderReply || module.reply == BothReply {
		w.Header().Set("X-Terraform-Get", module.location)
	}
	if module.reply == HeaderReply {
		w.WriteHeader(http.StatusNoContent)
		return
	}
	body := object{"location": module.location}
	if module.reply >= ArchiveReply {
		body["use_registry_credentials"] = module.reply == CredentialsReply
	}
	writeJSON(w, body)
}
