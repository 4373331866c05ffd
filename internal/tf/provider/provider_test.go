package provider

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
)

func version(t *testing.T, text string) Version {
	t.Helper()
	v, err := ParseVersion(text)
	if err != nil {
		t.Fatal(err)
	}
	return v
}

func pool(t *testing.T, texts ...string) (pooled Constraints) {
	t.Helper()
	for _, text := range texts {
		c, err := ParseConstraints(text)
		if err != nil {
			t.Fatal(err)
		}
		pooled = pooled.Pool(c)
	}
	return pooled
}

func TestAddressesAreNormalised(t *testing.T) {
	for _, tc := range []struct {
		source      string
		engine      Engine
		full, short string
	}{
		{"aws", Terraform, "registry.terraform.io/hashicorp/aws", "hashicorp/aws"},
		{"aws", OpenTofu, "registry.opentofu.org/hashicorp/aws", "hashicorp/aws"},
		{"IBM-Cloud/ibm", Terraform, "registry.terraform.io/ibm-cloud/ibm", "ibm-cloud/ibm"},
		{"Registry.Terraform.IO:443/acme/bar", OpenTofu, "registry.terraform.io/acme/bar", "acme/bar"},
		{"tf.example.test:8443/acme/bar", Terraform, "tf.example.test:8443/acme/bar", "tf.example.test:8443/acme/bar"},
	} {
		got, err := ParseAddress(tc.source, tc.engine)
		if err != nil || got.String() != tc.full || got.Short() != tc.short {
			t.Errorf("%s for %s: %s (%s), %v; want %s (%s)", tc.source, tc.engine, got, got.Short(), err, tc.full, tc.short)
		}
	}
}

func TestMalformedAddressesAreQuotedInTheError(t *testing.T) {
	for _, source := range []string{"", "a/b/c/d", "acme/", "acme/terraform-provider-x", "acme/my widget", "https://acme/x"} {
		if _, err := ParseAddress(source, Terraform); err == nil || !strings.HasPrefix(err.Error(), `"`+source+`"`) {
			t.Errorf("%q: %v", source, err)
		}
	}
}

func TestAddressesSortByPartAndNotAsJoinedText(t *testing.T) {
	short, _ := ParseAddress("acme/foo", Terraform)
	long, _ := ParseAddress("acme-x/foo", Terraform)
	if short.Compare(long) >= 0 || short.String() < long.String() {
		t.Errorf("%s must come before %s, though its text does not", short, long)
	}
}

func TestNormalForm(t *testing.T) {
	for text, want := range map[string]string{
		"!= 6, < 10, < 6, ~> 5.42, = 5.42, > 4": "> 4.0.0, 5.42.0, ~> 5.42, < 6.0.0, != 6.0.0, < 10.0.0",
		">=2,>= 2.0, >= 2.0.0":                  ">= 2.0.0",
		"= 2.4.0":                               "2.4.0",
		"01.02.0":                               "1.2.0",
		"~> 5":                                  "~> 5.0",
		"~> 5, ~> 5.0, ~> 5.0.0":                "~> 5.0.0, ~> 5.0",
		">= 1.2.0+b, >= 1.2.0":                  ">= 1.2.0, >= 1.2.0+b",
		"2.0.0, 2.0.0-beta2, 2.0.0-beta10":      "2.0.0-beta10, 2.0.0-beta2, 2.0.0",
		"!= 1, < 1, <= 1, 1, >= 1, > 1":         "> 1.0.0, >= 1.0.0, 1.0.0, <= 1.0.0, < 1.0.0, != 1.0.0",
	} {
		if got := pool(t, text).String(); got != want {
			t.Errorf("%q: %q, want %q", text, got, want)
		}
	}
}

func TestMalformedConstraints(t *testing.T) {
	for _, text := range []string{
		"", " ", "v1.2.0", ">=  1", ">=\t1", ">= 1 < 2", ">= 1,", "1.2.3.4", "*", "^1", "== 1", "=> 1", "1 || 2", ">= 18446744073709551616",
	} {
		if c, err := ParseConstraints(text); err == nil {
			t.Errorf("%q was read as %q", text, c)
		}
	}
}

func TestNewestAndCeiling(t *testing.T) {
	var published []Version
	for _, text := range []string{"6.1.0", "0.9.0", "5.0.0", "5.0.7", "5.42.0", "7.0.0-rc1", "0.3.0"} {
		published = append(published, version(t, text))
	}
	for _, tc := range []struct {
		terms   []string
		newest  string
		ceiling bool
	}{
		{nil, "6.1.0", false},
		{[]string{"~> 5"}, "5.42.0", true},
		{[]string{"~> 5.0.0"}, "5.0.7", true},
		{[]string{"~> 0.3"}, "0.9.0", true},
		{[]string{"5"}, "5.0.0", true},
		{[]string{">= 5", "!= 6.1.0"}, "5.42.0", false},
		{[]string{">= 7.0.0-rc1"}, "", false},
		{[]string{"7.0.0-rc1", ">= 5"}, "7.0.0-rc1", true},
		{[]string{"< 5", "> 5"}, "", true},
	} {
		c := pool(t, tc.terms...)
		if newest, _ := c.Newest(published); newest.String() != tc.newest || c.HasCeiling() != tc.ceiling {
			t.Errorf("%q: newest %q, ceiling %v; want %q, %v", tc.terms, newest, c.HasCeiling(), tc.newest, tc.ceiling)
		}
	}
}

func TestVersionsSortByPrecedence(t *testing.T) {
	ordered := []Version{version(t, "1.9.0"), version(t, "1.10.0-rc1"), version(t, "1.10.0"), version(t, "1.10.0+b")}
	if !slices.IsSortedFunc(ordered, Version.Compare) || ordered[2].Compare(ordered[3]) == 0 {
		t.Errorf("%v is not in strict order", ordered)
	}
}

func FuzzConstraints(f *testing.F) {
	for _, seed := range []string{"~> 5", ">= 1.0, < 2, != 1.5.0-rc1+x", "99999999999999999999", "1.0.0-99999999999999999999999", "1.x", "~> 1.2-a"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if v, err := ParseVersion(text); err == nil {
			if again, err := ParseVersion(v.String()); err != nil || again != v {
				t.Errorf("the version %q is printed %q, which reads as %q, %v", text, v, again, err)
			}
		}
		c, err := ParseConstraints(text)
		if err != nil {
			return
		}
		if again, err := ParseConstraints(c.String()); err != nil || again.String() != c.String() {
			t.Errorf("%q has the normal form %q, which reads as %q, %v", text, c, again, err)
		}
		c.Allows(version(t, "1.2.3-rc1"))
	})
}

func TestTrustIsStoredAsAWord(t *testing.T) {
	stored, _ := json.Marshal(trustLevels)
	if string(stored) != `["signed","expired-key","expired-signature","keyless","mirror"]` {
		t.Errorf("stored as %s", stored)
	}
}
