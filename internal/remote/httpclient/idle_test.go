package httpclient

import (
	"context"
	"errors"
	"io"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/org/lock-guard/internal/tf/provider"
)

// politeHost sends its start and then waits. When the client hangs up, it ends the
// reply as if that were all. A real host does so only now and then, by winning a race.
type politeHost struct {
	// start is the body's beginning. Without one, the header is held back too.
	start            string
	requests, closed int
}

func (h *politeHost) RoundTrip(r *http.Request) (*http.Response, error) {
	h.requests++
	rest := politeEnd{host: h, hungUp: r.Context().Done()}
	if h.start == "" {
		<-rest.hungUp
	}
	body := struct {
		io.Reader
		io.Closer
	}{io.MultiReader(strings.NewReader(h.start), rest), rest}
	return &http.Response{StatusCode: http.StatusOK, ContentLength: -1, Body: body, Request: r}, nil
}

type politeEnd struct {
	host   *politeHost
	hungUp <-chan struct{}
}

func (e politeEnd) Read([]byte) (int, error) {
	<-e.hungUp
	return 0, io.EOF
}

func (e politeEnd) Close() error {
	e.host.closed++
	return nil
}

func TestAReplyThatEndsOnceItIsGivenUpIsNotWhole(t *testing.T) {
	request := to("https://registry.example.test")
	readers := map[string]func(context.Context, *Client) error{
		"get": func(ctx context.Context, client *Client) error {
			_, err := client.Get(ctx, request)
			return err
		},
		"download": func(ctx context.Context, client *Client) error {
			body, err := client.Open(ctx, request)
			if err == nil {
				defer body.Close()
				_, err = io.ReadAll(body)
			}
			return err
		},
	}
	for reader, read := range readers {
		for part, start := range map[string]string{"header": "", "body": "01234"} {
			readFor := func(t *testing.T, timeout time.Duration) error {
				ctx, cancel := context.WithTimeout(t.Context(), timeout)
				defer cancel()
				host, client := &politeHost{start: start}, New(Config{})
				client.hosts.next = host
				err := read(ctx, client)
				if host.requests != 1 || host.closed == 0 {
					t.Errorf("%d requests, and the reply was closed %d times", host.requests, host.closed)
				}
				return err
			}
			t.Run(reader+" stalls in the "+part, func(t *testing.T) {
				synctest.Test(t, func(t *testing.T) {
					want := "30s"
					if reader == "download" && part == "header" {
						want = "5m0s"
					}
					wantError(t, readFor(t, time.Hour), provider.Unreachable, "it sent nothing for "+want)
				})
			})
			t.Run(reader+" times out in the "+part, func(t *testing.T) {
				synctest.Test(t, func(t *testing.T) {
					if err := readFor(t, time.Second); !errors.Is(err, context.DeadlineExceeded) {
						t.Errorf("got %v", err)
					}
				})
			})
		}
	}
}

func TestASlowConsumerIsNoStall(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		watch := newIdleWatch(t.Context(), time.Minute, time.Second, func() {})
		if err := watch.pause(nil); err != nil {
			t.Fatal(err)
		}
		body := &watchedBody{body: io.NopCloser(strings.NewReader("ab")), watch: watch}
		defer body.Close()
		for range 2 {
			if _, err := body.Read(make([]byte, 1)); err != nil {
				t.Fatal(err)
			}
			time.Sleep(time.Hour)
		}
		if err := watch.ctx.Err(); err != nil {
			t.Error(err)
		}
	})
}
