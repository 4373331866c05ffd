package change

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/agext/levenshtein"

	"github.com/org/lock-guard/internal/tf/provider"
)

// Lookalike is a host or namespace that is one slip away from a better known one.
type Lookalike struct {
	Found, Meant string
}

// Hosts, and providers on the public registries, that are popular enough to be imitated.
var (
	popularHosts = []string{string(provider.TerraformHost), string(provider.OpenTofuHost), "app.terraform.io", "github.com", "gitlab.com", "bitbucket.org"}
	// The type "*" stands for every provider of the namespace.
	popularProviders = strings.Fields(`hashicorp/* opentofu/* aliyun/alicloud auth0/auth0 azure/azapi cloudflare/cloudflare cyrilgdn/postgresql
		databricks/databricks datadog/datadog digitalocean/digitalocean gavinbunney/kubectl gitlabhq/gitlab grafana/grafana hetznercloud/hcloud
		integrations/github mongodb/mongodbatlas newrelic/newrelic okta/okta oracle/oci pagerduty/pagerduty snowflakedb/snowflake`)
)

// name is a host, or the namespace of one provider. Only names of one scope can be confused.
type name struct{ scope, text string }

func (s Source) names() []name {
	names := []name{{"", s.Host}}
	if s.Kind == ProviderKind {
		names = append(names, name{s.sharedHost() + "/" + path.Base(s.Path), s.owner()})
	}
	return names
}

// Lookalikes returns those of the sources whose host, or whose namespace for a provider of the same name,
// resembles one that is at least as well known. A popular name is known best, then one that the base
// uses, and then the one that is used more often. The base may be nil.
func (s Sources) Lookalikes(base Sources) map[Source]Lookalike {
	const usedAtBase, popular = 1 << 20, 1 << 30
	weights := map[string]map[string]int{}
	weigh := func(n name, weight func(int) int) {
		if weights[n.scope] == nil {
			weights[n.scope] = map[string]int{}
		}
		weights[n.scope][n.text] = weight(weights[n.scope][n.text])
	}
	for source, uses := range s {
		for _, n := range source.names() {
			weigh(n, func(weight int) int { return min(weight+uses, usedAtBase-1) })
		}
	}
	for source := range base {
		for _, n := range source.names() {
			weigh(n, func(weight int) int { return weight | usedAtBase })
		}
	}
	for _, n := range popularNames(s) {
		weigh(n, func(int) int { return popular })
	}
	found := map[Source]Lookalike{}
	for source := range s {
		for _, n := range source.names() {
			rivals := weights[n.scope]
			for _, rival := range slices.Sorted(maps.Keys(rivals)) {
				if own := rivals[n.text]; own < popular && rivals[rival] >= own && isSlip(n.text, rival) {
					found[source] = Lookalike{n.text, rival}
				}
			}
		}
	}
	return found
}

func popularNames(used Sources) (names []name) {
	for _, host := range popularHosts {
		names = append(names, name{"", host})
	}
	for source := range used {
		for _, popular := range popularProviders {
			if namespace, kind, _ := strings.Cut(popular, "/"); kind == "*" || kind == path.Base(source.Path) {
				names = append(names, name{"/" + path.Base(source.Path), namespace})
			}
		}
	}
	return names
}

var (
	lookSame = strings.NewReplacer("rn", "m", "vv", "w", "0", "o", "1", "l", "i", "l", "-", "", "_", "")
	digits   = regexp.MustCompile(`[0-9]+`)
)

// isSlip reports whether two different names look the same, or differ in one letter or in the order of two.
// Short names and numbered ones, such as tf1.corp and tf2.corp, differ that little on purpose.
func isSlip(a, b string) bool {
	const shortest = 4
	switch {
	case a == b, min(len(a), len(b)) < shortest:
		return false
	case lookSame.Replace(a) == lookSame.Replace(b):
		return true
	case digits.ReplaceAllString(a, "#") == digits.ReplaceAllString(b, "#"):
		return false
	}
	for i := range len(a) - 1 {
		if a[:i]+a[i+1:i+2]+a[i:i+1]+a[i+2:] == b {
			return true
		}
	}
	return levenshtein.Distance(a, b, nil) == 1
}
