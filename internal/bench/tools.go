package main

import (
	"fmt"
	"os/exec"
	"slices"
)

// tool is one way to do a workload's job.
type tool struct {
	// peer is the name that -peers takes; empty for lock-guard.
	peer    string
	title   string
	program string
	args    []string
	// first, if set, are the arguments of a run that comes before that one, and counts too.
	first []string
	// perRoot says that the program is started in each root, one after another.
	perRoot bool
	// cacheFlag or cacheVariable tells the program of its cache folder.
	cacheFlag, cacheVariable string
	env                      []string
	// omitsZH says that its locks may lack the signed checksums.
	omitsZH bool
	// prepare, if set, is called before each run, outside its time.
	prepare func() error
}

func (b *bench) lockingTools() []tool {
	terraform, tfupdate := []string{"providers", "lock"}, []string{"lock", "--recursive"}
	for _, platform := range platforms() {
		terraform, tfupdate = append(terraform, "-platform="+platform), append(tfupdate, "--platform="+platform)
	}
	return []tool{
		b.ownTool("`lock-guard fix`", "fix"),
		{
			peer: "tfupdate", title: "`tfupdate lock`", program: "tfupdate", args: append(tfupdate, "."),
			env: []string{"TFREGISTRY_BASE_URL=" + b.registry.RegistryURL("registry.terraform.io")},
		},
		{
			peer: "terraform-cached", title: "`terraform providers lock`, forced to use its plugin cache (which loses the `zh:` lines)", program: "terraform",
			args: append(slices.Clone(terraform), "-enable-plugin-cache"), perRoot: true, cacheVariable: "TF_PLUGIN_CACHE_DIR",
			// Without this it shuns the cache for a provider that the lock does not have yet.
			env: []string{"TF_PLUGIN_CACHE_MAY_BREAK_DEPENDENCY_LOCK_FILE=1"}, omitsZH: true,
		},
		{peer: "terraform", title: "`terraform providers lock`", program: "terraform", args: terraform, perRoot: true},
	}
}

func (b *bench) checkingTools() []tool {
	return []tool{
		b.ownTool("`lock-guard check`", "check", "--fail-on=notice"),
		{peer: "tflint", title: "`tflint --recursive`, one rule", program: "tflint", args: []string{"--recursive", "--only=terraform_required_providers"}},
		{peer: "terraform-fmt", title: "`terraform fmt -check -recursive`", program: "terraform", args: []string{"fmt", "-check", "-recursive"}},
	}
}

// available keeps lock-guard, which comes first, and the selected peers that are on PATH. It adds the baseline, and names the absent peers in the report.
func (b *bench) available(tools []tool) []tool {
	if b.baseline != "" {
		other := tools[0]
		other.title, other.program = "The baseline: "+other.title, b.baseline
		tools = slices.Insert(tools, 1, other)
	}
	return slices.DeleteFunc(tools, func(t tool) bool {
		if !slices.Contains(b.peers, t.peer) {
			return t.peer != ""
		}
		_, err := exec.LookPath(t.program)
		if err != nil {
			b.absent = append(b.absent, fmt.Sprintf("Not run, as it is not on PATH: %s.", t.title))
		}
		return err != nil
	})
}

// ownTool is lock-guard with some arguments.
func (b *bench) ownTool(title string, args ...string) tool {
	return tool{title: title, program: b.lockGuard, args: args, cacheFlag: "--cache-dir"}
}
