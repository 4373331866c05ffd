package pulls

import (
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// stubScript stands in for the engine, and says where Terragrunt runs it.
const stubScript = "#!/bin/sh\ncase $1 in\n*version) echo 'Terraform v1.15.5' ;;\n*) echo \"working in <$PWD>\" ;;\nesac\n"

var (
	workingDirPattern      = regexp.MustCompile(`working in <(.*/\.terragrunt-cache/[^/]+/[^/>]+)/?(.*)>`)
	packageManifestPattern = regexp.MustCompile(`_(amd|arm)64/\.terragrunt-(module|source)-manifest$`)
)

// placeholder is the content of a file that Terragrunt only copies, followed by its path.
const placeholder = "# The file "

// workplace is all that the engine can see, and the folder in which it runs.
type workplace struct {
	Files tree
	Dir   string
	// Refusal is why Terragrunt does not get as far as the engine.
	Refusal string
}

// workplaceOf returns it for any folder.
func (o *oracle) workplaceOf(t *testing.T, whole tree, dir string) workplace {
	area := whole.below(areaOf(dir))
	inArea := strings.TrimPrefix(dir, areaOf(dir)+"/")
	if !whole.isUnit(dir) {
		return workplace{Files: area, Dir: inArea}
	}
	skeleton := skeletonOf(area)
	laid := remembered(t, o.memo, "workplace", inArea+skeleton.String(), func() workplace { return o.layOut(t, skeleton, inArea) })
	laid.Files = maps.Clone(laid.Files)
	for name, content := range laid.Files {
		if original, isPlaceholder := strings.CutPrefix(content, placeholder); isPlaceholder {
			laid.Files[name] = area[strings.TrimSpace(original)]
		}
	}
	return laid
}

// skeletonOf keeps the links and what Terragrunt reads.
func skeletonOf(area tree) tree {
	skeleton := tree{}
	for name, content := range area {
		isSettings := path.Ext(name) == ".hcl" && !isLock(name) && !strings.HasSuffix(name, testSuffix)
		if isSettings || area.isLink(name) {
			skeleton[name] = commentPattern.ReplaceAllString(content, "")
		} else {
			skeleton[name] = placeholder + name + "\n"
		}
	}
	return skeleton
}

func (o *oracle) layOut(t *testing.T, skeleton tree, dir string) workplace {
	folder := onDisk(t, skeleton)
	if stack, _, generated := strings.Cut(dir, "/"+generatedDir+"/"); generated {
		o.terragruntRuns.Add(1)
		if output, ok := o.stager.Run(t, folder.Path(stack), "stack", "generate"); !ok {
			return workplace{Refusal: "stack generate fails: " + firstError(output)}
		}
	}
	o.terragruntRuns.Add(1)
	output, ok := o.stager.Run(t, folder.Path(dir), "run", "--", "init")
	if !ok {
		return workplace{Refusal: "terragrunt fails: " + firstError(output)}
	}
	match := workingDirPattern.FindStringSubmatch(output)
	if match == nil {
		t.Fatalf("terragrunt ran no engine in its cache:\n%s\n%s", output, skeleton)
	}
	return workplace{Files: readCopy(t, match[1]), Dir: path.Clean(match[2])}
}

// readCopy reads a folder of Terragrunt's cache. Of the records that it and git keep there, only one in a package matters.
func readCopy(t *testing.T, dir string) tree {
	content := tree{}
	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if packageManifestPattern.MatchString(name) {
			content[path.Join(path.Dir(name), manifestFile)] = "\n"
		}
		if err != nil || entry.IsDir() || liesUnder(name, ".git") || strings.HasPrefix(entry.Name(), ".terragrunt") {
			return err
		}
		data, err := os.ReadFile(filepath.Join(dir, name))
		content[name] = string(data)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return content
}
