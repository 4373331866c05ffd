package surveytest

import (
	"context"

	"github.com/org/lock-guard/internal/tf/module"
)

// Modules is a module.Fetcher in memory. It has the files of each exact version, whatever the source.
// Its host is out of order for any other version.
type Modules map[string]Files

// Fetch implements module.Fetcher.
func (m Modules) Fetch(_ context.Context, request module.FetchRequest) (module.Package, error) {
	source := request.Source
	files, published := m[source.Version]
	if !published {
		return module.Package{}, &module.FetchError{Cause: "the host answered 503", Lock: module.Lock{Outage: true}}
	}
	return module.Package{ID: source.Text + " " + source.Version, Version: source.Version, Files: files.FS(), Dir: "."}, nil
}

// WithModule gives "prod" the call of acme/net/aws at a version.
func (f Files) WithModule(version string) Files {
	return f.With("prod/net.tf", "module \"net\" {\n  source = \"acme/net/aws\"\n  version = \""+version+"\"\n}\n")
}
