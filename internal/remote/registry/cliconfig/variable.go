package cliconfig

import (
	"maps"
	"slices"
	"strings"

	svchost "github.com/hashicorp/terraform-svchost"
)

const tokenPrefix = "TF_TOKEN_"

// TokenVariable returns the name of the variable that holds host's token.
func TokenVariable(host svchost.Hostname) string {
	return tokenPrefix + strings.NewReplacer("-", "__", ".", "_").Replace(host.String())
}

func environmentTokens(env map[string]string) map[svchost.Hostname]string {
	tokens := map[svchost.Hostname]string{}
	for _, name := range slices.Sorted(maps.Keys(env)) {
		encoded, isToken := strings.CutPrefix(name, tokenPrefix)
		// A secret that is not available to a workflow arrives as an empty variable.
		token := strings.TrimSpace(env[name])
		if !isToken || token == "" {
			continue
		}
		// ForDisplay decodes Punycode, which a variable may use and ForComparison refuses.
		spelt := strings.NewReplacer("__", "-", "_", ".").Replace(encoded)
		if host, err := svchost.ForComparison(svchost.ForDisplay(spelt)); err == nil {
			tokens[host] = token
		}
	}
	return tokens
}
