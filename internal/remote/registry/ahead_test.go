package registry

import (
	"fmt"
	"testing"

	"github.com/org/lock-guard/internal/tf/provider"
)

func TestNoLinkIsAskedForEarlyIfADownloadMayHaveToWait(t *testing.T) {
	c := &Client{downloads: newDownloads(Config{})}
	expected, id := c.downloads.expected, provider.ReleaseID{}
	for i := range expected.limit {
		platforms := []provider.Platform{{OS: "linux", Arch: fmt.Sprint(i)}}
		c.ExpectPackages(id, platforms)
		c.ExpectPackages(id, platforms)
	}
	if got := expected.startingAtOnce(id); len(got) != expected.limit {
		t.Errorf("got %v, want each platform once", got)
	}
	c.ExpectPackages(id, []provider.Platform{provider.Windows})
	if got := expected.startingAtOnce(id); got != nil {
		t.Errorf("got %v, want none", got)
	}
}
