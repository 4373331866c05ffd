//go:build unix

package cliconfig

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	svchost "github.com/hashicorp/terraform-svchost"

	"github.com/org/lock-guard/internal/testkit/enginetest"
	"github.com/org/lock-guard/internal/tf/provider"
)

const host svchost.Hostname = "my-registry.example.test"

type text = map[string]string

// home writes files to a new home folder. In env, "~" stands for it.
func home(t *testing.T, files, env text) text {
	dir := t.TempDir()
	for name, content := range files {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		enginetest.WriteProgram(t, path, []byte(content))
	}
	expanded := text{"HOME": dir}
	for name, value := range env {
		expanded[name] = strings.Replace(value, "~", dir, 1)
	}
	return expanded
}

func load(t *testing.T, env text, engine provider.Engine) *Config {
	t.Helper()
	config := Load(env, engine)
	if config.Err != nil {
		t.Fatal(config.Err)
	}
	return config
}

func block(token string) string {
	return `credentials "My-Registry.example.test" {` + "\n  token = \"" + token + "\"\n}\n"
}

func login(token string) string {
	return `{"credentials": {"my-registry.example.test": {"token": "` + token + `"}, "other.example.test": {"token": "x"}}}`
}

func TestWhichTokenWins(t *testing.T) {
	const variable = "TF_TOKEN_my__registry_example_test"
	xdg := text{"XDG_CONFIG_HOME": "~/xdg"}
	for name, c := range map[string]struct {
		files, env      text
		terraform, tofu string
	}{
		"nothing":              {},
		"the main file":        {text{".terraformrc": block("a")}, nil, "a", "a"},
		"tofurc":               {text{".terraformrc": block("a"), ".tofurc": block("b")}, nil, "a", "b"},
		"XDG":                  {text{"xdg/opentofu/tofurc": block("b")}, xdg, "", "b"},
		"XDG comes last":       {text{"xdg/opentofu/tofurc": block("b"), ".terraformrc": block("a")}, xdg, "a", "a"},
		"XDG login":            {text{"xdg/opentofu/credentials.tfrc.json": login("b")}, xdg, "", "b"},
		"login beats the main": {text{".terraformrc": block("a"), ".terraform.d/credentials.tfrc.json": login("b")}, nil, "b", "b"},
		"a later name wins":    {text{".terraform.d/z.tfrc": block("z"), ".terraform.d/credentials.tfrc.json": login("b"), ".terraform.d/zz.txt": "?"}, nil, "z", "z"},
		"a named file alone":   {text{"rc": block("a"), ".terraform.d/credentials.tfrc.json": login("b")}, text{"TF_CLI_CONFIG_FILE": "~/rc"}, "a", "a"},
		"the older variable":   {text{"rc": block("a")}, text{"TERRAFORM_CONFIG": "~/rc"}, "a", "a"},
		"the variable":         {text{".terraformrc": block("a")}, text{variable: "v\n"}, "v", "v"},
		"in capitals":          {nil, text{strings.ToUpper(variable): "v"}, "v", "v"},
		"an empty variable":    {text{".terraformrc": block("a")}, text{variable: ""}, "a", "a"},
		"another host's":       {nil, text{"TF_TOKEN_example_test": "v"}, "", ""},
		"as an attribute":      {text{".terraformrc": `credentials = { "my-registry.example.test" = { "token" = "a" } }`}, nil, "a", "a"},
		"BOM and CRLF":         {text{".terraformrc": "\ufeff" + strings.ReplaceAll(block("a"), "\n", "\r\n")}, nil, "a", "a"},
		"among other settings": {text{".terraformrc": "plugin_cache_dir = \"$HOME/c\"\nprovider_installation {\n direct {}\n}\n" + block("a")}, nil, "a", "a"},
	} {
		env := home(t, c.files, c.env)
		for engine, want := range map[provider.Engine]string{provider.Terraform: c.terraform, provider.OpenTofu: c.tofu} {
			if got := load(t, env, engine).Token(host); got != want {
				t.Errorf("%s: %s has the token %q, want %q", name, engine, got, want)
			}
		}
	}
}

func TestTokenVariableNamesItsHost(t *testing.T) {
	for _, name := range []string{"app.terraform.io", "my-registry.example.test", "bücher.example.test", "example.test:8443"} {
		host, _ := svchost.ForComparison(name)
		if got := environmentTokens(text{TokenVariable(host): "v"}); got[host] != "v" {
			t.Errorf("%s gives %v", TokenVariable(host), got)
		}
	}
}

func TestHostBlocks(t *testing.T) {
	for _, content := range []string{
		`host "my-registry.example.test:443" { services = { "providers.v1" = "https://a.test/p/", "login.v1" = { client = "x" } } }`,
		`{"host": {"my-registry.example.test": {"services": {"providers.v1": "https://a.test/p/"}}}}`,
	} {
		config := load(t, home(t, text{".terraformrc": content}, nil), provider.Terraform)
		if services, found := config.Services(host); !found || len(services) != 1 || services["providers.v1"] != "https://a.test/p/" {
			t.Errorf("%s gives %v", content, services)
		}
	}
}

func TestANamedFileMayBeAbsent(t *testing.T) {
	config := load(t, home(t, nil, text{"TF_CLI_CONFIG_FILE": "~/absent"}), provider.Terraform)
	if len(config.Warnings) != 1 || !strings.Contains(config.Warnings[0], "TF_CLI_CONFIG_FILE names") {
		t.Errorf("warnings: %q", config.Warnings)
	}
}

func TestErrorsNameTheFileAndQuoteNothing(t *testing.T) {
	for content, want := range map[string]string{
		"credentials \"a.test\" {\n  token = secret\n}":            "line 2",
		`{"credentials": {"a.test": {"token": secret`:              "not valid",
		`credentials = "secret"`:                                   "not valid",
		`credentials "secret/" {}`:                                 "not a host name",
		"\xff\xfec\x00":                                            "UTF-16",
		"a = " + strings.Repeat("[", 300_000):                      "over the limit",
		"credentials_helper \"a\" {}\ncredentials_helper \"b\" {}": "more than one",
	} {
		err := Load(home(t, text{".terraformrc": content}, nil), provider.Terraform).Err
		if err == nil || !strings.Contains(err.Error(), ".terraformrc: ") || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "secret") {
			t.Errorf("%.60q: got %v, want %q", content, err, want)
		}
	}
}

func TestHelper(t *testing.T) {
	const program = ".terraform.d/plugins/terraform-credentials-vault"
	for name, c := range map[string]struct {
		programs       text
		token, wantErr string
	}{
		"arguments":  {programs: text{program: `echo "{\"token\": \"$* $REALM\"}"`}, token: "--flag get my-registry.example.test realm"},
		"the newest": {programs: text{program + "_v1.9.0": "exit 1", program + "_v1.10.0": `echo '{"token": "new"}'`}, token: "new"},
		"no token":   {programs: text{program: "echo {}"}},
		"failing":    {programs: text{program: "echo secret; echo secret >&2; exit 3"}, wantErr: "exit status 3"},
		"babbling":   {programs: text{program: "echo secret"}, wantErr: "no JSON"},
		"absent":     {programs: text{program + "2": "echo {}"}, wantErr: "not installed"},
	} {
		files := text{".terraformrc": `credentials_helper "vault" { args = ["--flag"] }`}
		for path, script := range c.programs {
			files[path] = "#!/bin/sh\n" + script + "\n"
		}
		token, err := load(t, home(t, files, text{"REALM": "realm"}), provider.Terraform).Helper().Token(t.Context(), host)
		if token != c.token || (err != nil) != (c.wantErr != "") || err != nil && (!strings.Contains(err.Error(), c.wantErr) || strings.Contains(err.Error(), "secret")) {
			t.Errorf("%s: got %q, %v", name, token, err)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{block("a"), login("a"), `host "a.test" {}`, `{"host": {"a.test": null}}`, `a = "\777"`, `credentials_helper "a" { args = [1] }`} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, content []byte) {
		file, err := parse(content)
		if err != nil {
			return
		}
		config := load(t, nil, provider.Terraform)
		if config.merge(file, nil, nil) == nil && len(config.services) > len(file.Hosts) {
			t.Errorf("%d host blocks gave %d hosts", len(file.Hosts), len(config.services))
		}
	})
}
