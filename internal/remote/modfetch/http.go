package modfetch

import (
	"bytes"
	"context"
	"fmt"
	"path"
	"strings"

	"golang.org/x/net/html"

	"github.com/org/lock-guard/internal/remote/httpclient"
)

// maxHops bounds a chain of pages that each name the next.
const maxHops = 10

func (f getter) fromHTTP(ctx context.Context, h httpOrigin) (*bundle, error) {
	return f.remembered(h.key(), h.format != "" && h.checksum != nil && f.purpose != forSum, func() (contents, error) {
		return f.download(ctx, h, 0)
	})
}

// follow gets the package at an address that a host gave.
func (f getter) follow(ctx context.Context, location string, hops int) (contents, error) {
	next, err := dialect{}.parseAddress(location)
	if err != nil {
		return contents{}, err
	}
	if hops > 0 {
		// Of the package that a page names, the engines install only the folder that it names.
		f.sumDir = path.Join(next.subdir, f.sumDir)
	}
	var found contents
	switch origin := next.origin.(type) {
	case httpOrigin:
		found, err = f.download(ctx, origin, hops)
	case gitOrigin:
		if origin.local {
			return contents{}, neverFetched("a host may not name a repository on this machine's disk", "")
		}
		var whole *bundle
		if whole, err = f.fromGit(ctx, origin); err == nil {
			found = whole.contents
		}
	default:
		err = unsupported(origin)
	}
	found.Subdir = path.Join(found.Subdir, next.subdir)
	if hops == 0 && found.sum.Sum != "" && next.subdir != "." {
		found.sum.Dir = next.subdir
	}
	return found, err
}

func (f getter) download(ctx context.Context, h httpOrigin, hops int) (found contents, err error) {
	if h.checksumFile != "" {
		if h.checksum, err = f.listedChecksum(ctx, h); err != nil {
			return contents{}, err
		}
	}
	if h.format != "" {
		return f.downloadArchive(ctx, h, httpclient.Request{URL: h.url, Netrc: true})
	}
	if hops == maxHops {
		return contents{}, fmt.Errorf("it is over the limit of %d redirects", maxHops)
	}
	page := *h.url
	page.RawQuery = strings.TrimPrefix(page.RawQuery+"&terraform-get=1", "&")
	reply, err := f.config.Web.Get(ctx, httpclient.Request{URL: &page, Netrc: true, Truncate: true})
	if err != nil {
		return contents{}, err
	}
	location := reply.Header.Get("X-Terraform-Get")
	if location == "" {
		location = metaLocation(reply.Body)
	}
	if location == "" {
		return contents{}, unread("it is not an archive and names no other source", "put git:: before a git URL, or ?archive=zip after an archive's")
	}
	if strings.HasPrefix(location, "/") || strings.HasPrefix(location, "./") || strings.HasPrefix(location, "../") {
		if resolved, err := reply.URL.Parse(location); err == nil {
			location = resolved.String()
		}
	}
	found, err = f.follow(ctx, location, hops+1)
	if err != nil && hops == 0 {
		err = wrapIndirect("it leads to "+shownLocation(location), err)
	}
	return found, err
}

// metaLocation finds <meta name="terraform-get" content="..."> in a page's head.
func metaLocation(page []byte) string {
	tokens := html.NewTokenizer(bytes.NewReader(page))
	for tokens.Next() != html.ErrorToken {
		token := tokens.Token()
		if token.Type != html.StartTagToken && token.Type != html.SelfClosingTagToken {
			continue
		}
		if token.Data == "body" {
			break
		}
		attributes := map[string]string{}
		for _, attribute := range token.Attr {
			attributes[attribute.Key] = attribute.Val
		}
		if token.Data == "meta" && attributes["name"] == "terraform-get" {
			return attributes["content"]
		}
	}
	return ""
}
