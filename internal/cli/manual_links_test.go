package cli

import (
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var (
	project = os.DirFS("../..")

	fencedBlock = regexp.MustCompile("(?ms)^ *```(\\w*)\n(.*?)^ *```$")
	linkTarget  = regexp.MustCompile(`\]\(([^)\s]+)\)`)
	heading     = regexp.MustCompile(`(?m)^#+ (.+)$`)
	notInAnchor = regexp.MustCompile(`[^\pL\pN _-]`)
)

// manualPage is a Markdown file, with its code blocks set apart.
type manualPage struct {
	name   string
	prose  string
	blocks []codeBlock
}

type codeBlock struct{ language, code string }

func readPage(t *testing.T, name string) manualPage {
	t.Helper()
	content, err := fs.ReadFile(project, name)
	if err != nil {
		t.Fatal(err)
	}
	text := strings.ReplaceAll(string(content), "\r\n", "\n")
	p := manualPage{name: name, prose: fencedBlock.ReplaceAllString(text, "")}
	for _, block := range fencedBlock.FindAllStringSubmatch(text, -1) {
		p.blocks = append(p.blocks, codeBlock{language: block[1], code: block[2]})
	}
	return p
}

// manualPages reads the README, the docs, and the files that further patterns match.
func manualPages(t *testing.T, patterns ...string) (pages []manualPage) {
	t.Helper()
	for _, pattern := range append(patterns, "README.md", "docs/*.md") {
		names, err := fs.Glob(project, pattern)
		if len(names) == 0 {
			t.Fatalf("nothing matches %s: %v", pattern, err)
		}
		for _, name := range names {
			pages = append(pages, readPage(t, name))
		}
	}
	return pages
}

// anchors returns the anchors that GitHub gives the page's headings.
func (p manualPage) anchors() (anchors []string) {
	for _, title := range heading.FindAllStringSubmatch(p.prose, -1) {
		words := notInAnchor.ReplaceAllString(strings.ToLower(title[1]), "")
		anchors = append(anchors, strings.ReplaceAll(words, " ", "-"))
	}
	return anchors
}

func TestManualLinksResolve(t *testing.T) {
	for _, p := range manualPages(t, "CHANGELOG.md", ".github/*.md") {
		for _, link := range linkTarget.FindAllStringSubmatch(p.prose, -1) {
			file, anchor, hasAnchor := strings.Cut(link[1], "#")
			target := p.name
			if file != "" {
				target = path.Join(path.Dir(p.name), file)
			}
			if strings.Contains(file, "://") {
				continue
			}
			if _, err := fs.Stat(project, target); err != nil {
				t.Errorf("%s links to %s, which does not exist", p.name, link[1])
			} else if hasAnchor && !slices.Contains(readPage(t, target).anchors(), anchor) {
				t.Errorf("%s links to %s, but %s has no such heading", p.name, link[1], target)
			}
		}
	}
}
