package httpclient

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/org/lock-guard/internal/remote/retry"
	"github.com/org/lock-guard/internal/safetext"
)

// maxResumptions limits how often one download is resumed, even if each attempt makes progress.
const maxResumptions = 20

// Download is a response body that resumes where it was when its connection is cut.
type Download struct {
	// URL is where the redirects ended.
	URL    *url.URL
	Header http.Header
	// Size is -1 if the host did not say.
	Size int64

	ctx     context.Context
	client  *Client
	request Request
	body    io.ReadCloser
	err     error
	// offset and checksum describe the bytes that the reader has been given.
	offset   int64
	checksum uint32
	// failedResumptions counts the resumptions since the last new byte.
	resumptions, failedResumptions int
}

// Open starts a download, which the caller must close. It fails as Get does, and so does Read.
// As in the engines, a Content-Encoding of gzip is undone. The Size is then unknown.
func (c *Client) Open(ctx context.Context, request Request) (*Download, error) {
	request.isDownload = true
	response, err := c.send(ctx, request, http.Header{}, nil) //nolint:bodyclose // The Download owns the body.
	if err != nil {
		return nil, err
	}
	d := &Download{
		URL: response.Request.URL, Header: response.Header, Size: response.ContentLength,
		ctx: ctx, client: c, request: request, body: response.Body,
	}
	if d.Size > request.limit() {
		d.Close()
		return nil, requestError(ctx, d.URL, tooLargeError(request.limit()))
	}
	return d, nil
}

func (d *Download) Read(p []byte) (n int, err error) {
	for d.err == nil && n == 0 && len(p) > 0 {
		n, err = d.body.Read(p)
		if n > 0 {
			d.offset, d.failedResumptions = d.offset+int64(n), 0
			d.checksum = crc32.Update(d.checksum, crc32.IEEETable, p[:n])
		}
		switch {
		case d.offset > d.request.limit():
			n, d.err = 0, requestError(d.ctx, d.URL, tooLargeError(d.request.limit()))
		case err == nil:
		case d.offset == d.Size, errors.Is(err, io.EOF) && d.offset > d.Size:
			d.err = io.EOF
		default:
			d.err = d.resume(err)
		}
	}
	return n, d.err
}

// Close ends the download.
func (d *Download) Close() error { return d.body.Close() }

// resume replaces a body that failed with one that goes on at the offset.
func (d *Download) resume(cause error) error {
	for {
		d.body.Close()
		if d.ctx.Err() != nil || !isTransient(cause) || d.failedResumptions == maxAttempts-1 || d.resumptions == maxResumptions {
			return requestError(d.ctx, d.URL, cause)
		}
		var pause time.Duration
		if d.failedResumptions > 0 {
			pause = d.client.backoff(d.failedResumptions-1, nil)
		}
		if err := retry.Wait(d.ctx, pause, retryCause(safetext.Masked(Redact(d.URL)), cause)); err != nil {
			return err
		}
		d.failedResumptions++
		d.resumptions++
		response, err := d.client.send(d.ctx, d.request, d.resumeHeader(), nil) //nolint:bodyclose // The Download owns the body.
		if err != nil {
			return err
		}
		d.body = response.Body
		if cause = d.seek(response); cause == nil {
			return nil
		}
	}
}

// resumeHeader asks for the rest only if the host can tell that the file is still the same.
func (d *Download) resumeHeader() http.Header {
	header := http.Header{}
	validator := cmp.Or(d.Header.Get("ETag"), d.Header.Get("Last-Modified"))
	if validator != "" && !strings.HasPrefix(validator, "W/") && d.offset < d.Size {
		header.Set("Range", fmt.Sprintf("bytes=%d-", d.offset))
		header.Set("If-Range", validator)
	}
	return header
}

// seek brings a new body to the offset. One that starts over must repeat what was read.
func (d *Download) seek(response *http.Response) error {
	if response.StatusCode == http.StatusPartialContent {
		if !strings.HasPrefix(response.Header.Get("Content-Range"), fmt.Sprintf("bytes %d-", d.offset)) {
			return errChanged
		}
		return nil
	}
	if d.Size >= 0 && response.ContentLength >= 0 && response.ContentLength != d.Size {
		return errChanged
	}
	repeated := crc32.NewIEEE()
	if _, err := io.CopyN(repeated, response.Body, d.offset); err != nil {
		return err
	}
	if repeated.Sum32() != d.checksum {
		return errChanged
	}
	return nil
}
