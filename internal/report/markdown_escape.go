package report

import (
	"net/url"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/org/lock-guard/internal/safetext"
)

// maxInlineBytes keeps one odd name or message from filling a page.
const maxInlineBytes = 1000

var (
	// GitHub links mentions, references and addresses, and draws emoji and
	// formulas, after it has undone backslash escapes. Only code is left alone.
	linkedByGitHub = regexp.MustCompile(`(?i)[@$]|#\w|://|www\.|gh-\d|:[\w+-]+:|mailto:|xmpp:`)
	proseToken     = regexp.MustCompile("`[^`]+`|[^` ]+|[` ]")
	backtickRun    = regexp.MustCompile("`+")
	markupEscaper  = strings.NewReplacer(
		`\`, `\\`, "`", "&#96;", "*", `\*`, "~", `\~`, "[", `\[`, "]", `\]`,
		"<", "&lt;", ">", "&gt;", "&", "&amp;", "#", `\#`, "!", `\!`)
	// What would start a list, a rule or a heading's underline.
	blockOpener = regexp.MustCompile(`^(\d*)([-+=.)])`)
)

// mdProse returns text as inline Markdown that shows just that text. What it has
// between backticks is set as code, and so is each word that GitHub would link.
func mdProse(text string) string {
	var out, code strings.Builder
	endCode := func() {
		out.WriteString(codeSpan(code.String()))
		code.Reset()
	}
	for _, token := range proseToken.FindAllString(strings.TrimSpace(inlineText(text)), -1) {
		switch {
		case len(token) > 1 && token[0] == '`':
			code.WriteString(token[1 : len(token)-1])
		case linkedByGitHub.MatchString(token):
			code.WriteString(token)
		default:
			endCode()
			out.WriteString(escapeUnderscores(markupEscaper.Replace(token)))
		}
	}
	endCode()
	return blockOpener.ReplaceAllString(out.String(), `$1\$2`)
}

// escapeUnderscores spares those inside a word, which mark nothing. The runner
// masks a secret only as it is spelt, and tokens have underscores.
func escapeUnderscores(word string) string {
	plain := func(i int) bool {
		return i >= 0 && i < len(word) && word[i] < utf8.RuneSelf && unicode.In(rune(word[i]), unicode.Letter, unicode.Digit)
	}
	var out strings.Builder
	for i := range len(word) {
		if word[i] == '_' && (!plain(i-1) || !plain(i+1)) {
			out.WriteByte('\\')
		}
		out.WriteByte(word[i])
	}
	return out.String()
}

// mdCode returns text as a code span.
func mdCode(text string) string { return codeSpan(inlineText(text)) }

func codeSpan(text string) string {
	if text == "" {
		return ""
	}
	fence := fenceFor(text, 1)
	if strings.Trim(text, "` ") != text {
		text = " " + text + " "
	}
	return fence + text + fence
}

// mdBlock returns text as a fenced block that nothing in the text can close.
func mdBlock(language, text string) string {
	var body strings.Builder
	for line := range strings.Lines(text) {
		body.WriteString(safetext.Visible(strings.TrimRight(line, "\r\n")) + "\n")
	}
	fence := fenceFor(text, 3)
	return fence + language + "\n" + body.String() + fence
}

func fenceFor(text string, least int) string {
	for _, run := range backtickRun.FindAllString(text, -1) {
		least = max(least, len(run)+1)
	}
	return strings.Repeat("`", least)
}

// mdLink links inline Markdown to an address, if there is one.
func mdLink(label, address string) string {
	if address == "" {
		return label
	}
	escaper := strings.NewReplacer("(", "%28", ")", "%29", " ", "%20", "<", "%3C", ">", "%3E", `\`, "%5C", "`", "%60", "&", "&amp;")
	return "[" + label + "](" + escaper.Replace(safetext.Visible(address)) + ")"
}

// mdRow joins cells of inline Markdown. A table splits at a bar even inside code.
func mdRow(cells ...string) string {
	var row strings.Builder
	for _, cell := range cells {
		row.WriteString("| " + strings.ReplaceAll(cell, "|", `\|`) + " ")
	}
	return row.String() + "|\n"
}

func inlineText(text string) string {
	return safetext.Visible(strings.ReplaceAll(safetext.Truncate(text, maxInlineBytes), "\t", " "))
}

// pathAsURI percent-encodes a slash path so that it is a relative reference.
func pathAsURI(file string) string {
	segments := strings.Split(file, "/")
	for i, segment := range segments {
		segments[i] = strings.ReplaceAll(url.PathEscape(segment), ":", "%3A")
	}
	return strings.Join(segments, "/")
}
