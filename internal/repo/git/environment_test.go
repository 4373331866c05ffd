package git

import (
	"path/filepath"
	"testing"
)

func TestGitGetsOnlyCertificatesThatItCanFind(t *testing.T) {
	dir := t.TempDir()
	t.Chdir(dir)
	got := allowedEnvironment(map[string]string{"SSL_CERT_DIR": ".", "SSL_CERT_FILE": filepath.Join(dir, "of-the-host.pem")})
	if got["GIT_SSL_CAPATH"] != dir || got["GIT_SSL_CAINFO"] != "" {
		t.Errorf("git gets %q", got)
	}
}
