package git

import "testing"

func TestOutage(t *testing.T) {
	for message, want := range map[string]bool{
		"The requested URL returned error: 503": true, "The requested URL returned error: 429": true, "Connection refused": true,
		"Operation too slow": true, "words of a later git": true,
		"The requested URL returned error: 400": false, "The requested URL returned error: 403": false, "repository 'a' not found": false,
		"'a' does not appear to be a git repository": false, "not our ref": false, "SSL certificate problem": false,
	} {
		if got := (&Error{Message: message}).Outage(); got != want {
			t.Errorf("%s: got %t", message, got)
		}
	}
}
