package sumfile_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/org/lock-guard/internal/safetext"
	"github.com/org/lock-guard/internal/tf/sumfile"
)

const (
	header = "lock-guard-sum 2\n"
	first  = "lock-guard-sum 1\n"
	sumA   = "h1:47DEQpj8HBSa+/TImW+5JCeuQeRkm5NMpJWZG3hSuFU="
	sumB   = "h1:AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA="
	git    = "git::example.test/acme/net v1.0.0 " + sumA + "\n"
	marked = "git::example.test/acme/net v1.0.0 " + sumA + " calls\n"
	moved  = "git::example.test/acme/net v1.0.0 " + sumB + "\n"
	zip    = "https://example.test/net.zip - " + sumB + "\n"
	parts  = "registry.terraform.io/acme/net/aws dir=\"a\\x20b\" dots=AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA= 1.0.0 " + sumA + "\n"
	whole  = header + git + zip
)

func windows(text string) string { return "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n") }

var parseCases = map[string]struct {
	src string
	// line and message describe the one problem, if there is one.
	line    int
	message string
	// rewritten is empty for a file that cannot be repaired.
	rewritten string
}{
	"whole":            {src: whole, rewritten: whole},
	"format 1":         {src: first + git + zip, rewritten: first + git + zip},
	"extra fields":     {src: whole + parts, rewritten: whole + parts},
	"a mark":           {src: header + marked + zip, rewritten: header + marked + zip},
	"marked and not":   {src: header + git + marked, line: 3, message: "repeats line 2", rewritten: header + marked},
	"both formats":     {src: header + parts + first + "registry.terraform.io/acme/net/aws 1.0.0 " + sumA + "\n", line: 3, message: "first line", rewritten: first + "registry.terraform.io/acme/net/aws 1.0.0 " + sumA + "\n"},
	"masked and not":   {src: whole + "https://example.test/" + safetext.MaskPath("net.zip") + " - " + sumB + "\n", line: 4, message: "repeats line 3", rewritten: whole},
	"no packages":      {src: header, rewritten: header},
	"CRLF and BOM":     {src: windows(whole), rewritten: windows(whole)},
	"blanks":           {src: header + "\n  " + git + strings.TrimSpace(zip), rewritten: whole},
	"empty":            {message: "empty", rewritten: header},
	"unsorted":         {src: windows(header + zip + git), line: 3, message: "not sorted", rewritten: windows(whole)},
	"repeated":         {src: whole + git, line: 4, message: "repeats line 2", rewritten: whole},
	"header last":      {src: git + zip + header, line: 3, message: "first line", rewritten: whole},
	"conflict":         {src: header + "<<<<<<< HEAD\n" + zip + "=======\n" + git + ">>>>>>> topic\n", line: 2, message: "unresolved", rewritten: whole},
	"both sides new":   {src: "<<<<<<< a\n" + header + zip + "=======\n" + header + git + ">>>>>>> b\n", line: 1, message: "unresolved", rewritten: whole},
	"with an ancestor": {src: header + "<<<<<<< a\n" + git + "||||||| base\n" + moved + "=======\n" + zip + ">>>>>>> b\n", line: 2, message: "unresolved", rewritten: whole},

	"open conflict":    {src: header + "<<<<<<< a\n||||||| base\n" + git, line: 2, message: "git's order"},
	"stray marker":     {src: header + git + "=======\n", line: 3, message: "git's order"},
	"two hashes":       {src: header + git + moved, line: 3, message: "git::example.test/acme/net v1.0.0 has two hashes, here and on line 2"},
	"newer":            {src: "lock-guard-sum 3 more\nanything\n", line: 1, message: "format version 3"},
	"bad version":      {src: "lock-guard-sum one\n", line: 1, message: "malformed"},
	"no header":        {src: git, line: 1, message: "no format version"},
	"two fields":       {src: header + "https://me:secret@example.test " + sumA + "\n", line: 2, message: "malformed"},
	"short hash":       {src: header + "a v1 h1:secret=\n", line: 2, message: "its hash"},
	"open quote":       {src: header + "a \"secret " + sumA + "\n", line: 2, message: "source or version"},
	"unknown field":    {src: header + "a b=secret v1 " + sumA + "\n", line: 2, message: "malformed"},
	"short dots":       {src: header + "a dots=secret= v1 " + sumA + "\n", line: 2, message: "malformed"},
	"no source":        {src: header + "- v1 " + sumA + "\n", line: 2, message: "source or version"},
	"CR alone":         {src: strings.ReplaceAll(whole, "\n", "\r"), line: 1, message: "malformed"},
	"not UTF-8 at all": {src: "\xff\xfel\x00o\x00", line: 1, message: "malformed"},
}

func TestParse(t *testing.T) {
	for name, c := range parseCases {
		t.Run(name, func(t *testing.T) {
			file := sumfile.Parse([]byte(c.src))
			if c.message == "" && len(file.Problems) > 0 || c.message != "" && len(file.Problems) != 1 {
				t.Fatalf("problems: %v", file.Problems)
			}
			for _, got := range file.Problems {
				if got.Line != c.line || !strings.Contains(got.Message, c.message) || strings.Contains(got.Message, "secret") {
					t.Errorf("got %v, want %q on line %d", got, c.message, c.line)
				}
			}
			if file.Readable() != (c.rewritten != "") {
				t.Fatalf("readable: %t", file.Readable())
			}
			if got := string(sumfile.Format(file.Version, file.Entries, file.Style)); file.Readable() && got != c.rewritten {
				t.Errorf("rewritten as %q", got)
			}
		})
	}
}

func TestSidesThatDisagreeAreNotMerged(t *testing.T) {
	file := sumfile.Parse([]byte(header + "<<<<<<< a\n" + git + "=======\n" + moved + ">>>>>>> b\n"))
	if file.Readable() || len(file.Entries) > 0 || file.Problems[1].Line != 5 {
		t.Errorf("got %v", file)
	}
}

func TestFind(t *testing.T) {
	file := sumfile.Parse([]byte(header + zip + git))
	key := sumfile.Key{Source: "https://example.test/net.zip"}
	if got, _ := file.Find(key); got != (sumfile.Entry{Key: key, Content: sumfile.Content{Sum: sumB}, Line: 2}) {
		t.Errorf("got %v", got)
	}
	if got, _ := file.Find(key.Masked()); got.Key != key || key.Masked() == key {
		t.Errorf("%v finds %v", key.Masked(), got)
	}
	if got, found := file.Find(sumfile.Key{Source: key.Source, Version: "-"}); found {
		t.Errorf("got %v", got)
	}
}

func wantRoundTrip(t *testing.T, version sumfile.Version, entries []sumfile.Entry, style sumfile.Style) {
	t.Helper()
	src := sumfile.Format(version, entries, style)
	if diff := cmp.Diff(sumfile.File{Version: version, Entries: entries, Style: style}, sumfile.Parse(src), cmpopts.IgnoreUnexported(sumfile.File{}), cmpopts.IgnoreFields(sumfile.Entry{}, "Line")); diff != "" {
		t.Errorf("%q (-want +got):\n%s", src, diff)
	}
}

func FuzzFieldsSurvive(f *testing.F) {
	for _, text := range []string{"", "-", "a b", "a\nb\r", `"a"`, `a\x20`, "<<<<<<<", "=======", "lock-guard-sum", "2", "é\u00a0\u2028", "\xff", "\ufeff"} {
		f.Add(text, "2")
		f.Add("a", text)
	}
	f.Fuzz(func(t *testing.T, source, version string) {
		if source != "" {
			wantRoundTrip(t, sumfile.Newest, []sumfile.Entry{{Key: sumfile.Key{Source: source, Version: version}, Content: sumfile.Content{Sum: sumA, Dir: version}}}, sumfile.Style{})
		}
	})
}

func FuzzParse(f *testing.F) {
	for _, c := range parseCases {
		f.Add([]byte(c.src))
	}
	f.Fuzz(func(t *testing.T, src []byte) {
		file := sumfile.Parse(src)
		if slices.ContainsFunc(file.Problems, func(p sumfile.Problem) bool { return strings.ContainsAny(p.Message, "\r\n\x1b") }) {
			t.Errorf("a message is not one plain line: %v", file.Problems)
		}
		if file.Readable() {
			wantRoundTrip(t, file.Version, file.Entries, file.Style)
		} else if len(file.Entries) > 0 {
			t.Errorf("an unreadable file has entries: %v", file.Entries)
		}
	})
}
