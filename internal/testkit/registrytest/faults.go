package registrytest

import (
	"compress/gzip"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"time"
)

// Fault is a failure of the network or the server. Set one of the fields from Status on.
type Fault struct {
	// Kind and Path select the requests: those of the kind whose path holds the text. Empty ones select all.
	Kind Kind
	Path string
	// Times is how often each URL fails before it works; zero is always.
	Times int
	// Before runs first, and holds the reply back until it returns.
	Before func()

	// Status is answered in place of the reply.
	Status int
	// RetryAfter goes with Status. "0" spares a test the client's waits.
	RetryAfter string
	// Redirect is a URL to send the client to.
	Redirect string
	// Body is answered, with 200, in place of the reply.
	Body string
	// Cut ends the connection halfway through the body.
	Cut bool
	// Short serves the first half of the body as if it were all, with a Content-Length that matches.
	Short bool
	// Stall sends half of the body, and then nothing.
	Stall bool
	// Delay comes before the reply's first byte, as with a pull-through cache.
	Delay time.Duration
	// Gzip sends the body with that Content-Encoding, whatever the client accepts.
	Gzip bool
	// NoRanges sends the whole body for a range.
	NoRanges bool
}

// rateLimit counts requests by the second.
type rateLimit struct {
	perSecond, used int
	second          int64
}

// LimitRate answers 429 with no Retry-After, as HCP Terraform does, to each request beyond so many in a second. Zero lifts the limit.
func (s *Server) LimitRate(perSecond int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.rate = rateLimit{perSecond: perSecond}
}

func (l *rateLimit) refuses() bool {
	if now := time.Now().Unix(); now != l.second {
		l.second, l.used = now, 0
	}
	l.used++
	return l.perSecond > 0 && l.used > l.perSecond
}

type injected struct {
	Fault
	failures map[string]int
}

// Inject adds a fault. Where several select a request, the first that has not run out applies.
func (s *Server) Inject(fault Fault) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.faults = append(s.faults, &injected{Fault: fault, failures: map[string]int{}})
}

// Heal removes all faults.
func (s *Server) Heal() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.faults = nil
}

// faultFor returns the zero Fault for a request that is to work. The caller holds the lock.
func (s *Server) faultFor(request Request) Fault {
	if s.rate.refuses() {
		return Fault{Status: http.StatusTooManyRequests}
	}
	for _, f := range s.faults {
		selected := (f.Kind == "" || f.Kind == request.Kind) && strings.Contains(request.Path, f.Path)
		if selected && (f.Times == 0 || f.failures[request.Path] < f.Times) {
			f.failures[request.Path]++
			return f.Fault
		}
	}
	return Fault{}
}

// observed records each request, and applies tokens, faults and throttling to it.
func (s *Server) observed(handler http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		request := Request{kindOf(r), r.URL.Path, r.Header.Get("Authorization"), r.Header.Get("Range")}
		s.mu.Lock()
		s.requests = append(s.requests, request)
		fault, authorized := s.faultFor(request), s.authorized(r, request.Kind)
		latency, bandwidth := s.latency, s.bandwidth
		s.mu.Unlock()

		if fault.Before != nil {
			fault.Before()
		}
		time.Sleep(latency + fault.Delay)
		if fault.NoRanges {
			r.Header.Del("Range")
		}
		switch {
		case fault.Status != 0:
			if fault.RetryAfter != "" {
				w.Header().Set("Retry-After", fault.RetryAfter)
			}
			http.Error(w, http.StatusText(fault.Status), fault.Status)
		case fault.Redirect != "":
			http.Redirect(w, r, fault.Redirect, http.StatusFound)
		case fault.Body != "":
			serveBytes(w, r, []byte(fault.Body))
		case !authorized:
			http.Error(w, "a token is required", http.StatusUnauthorized)
		case fault.Gzip:
			reply := httptest.NewRecorder()
			handler.ServeHTTP(reply, r)
			w.Header().Set("Content-Encoding", "gzip")
			packed := gzip.NewWriter(w)
			_, _ = reply.Body.WriteTo(packed)
			_ = packed.Close()
		case fault.Short:
			whole, reply := r.Clone(r.Context()), httptest.NewRecorder()
			whole.Header.Del("Range")
			handler.ServeHTTP(reply, whole)
			serveBytes(w, r, reply.Body.Bytes()[:reply.Body.Len()/2])
		case fault.Cut:
			handler.ServeHTTP(&halfWriter{ResponseWriter: w, then: func() {}}, r)
		case fault.Stall:
			handler.ServeHTTP(&halfWriter{ResponseWriter: w, then: func() { s.awaitEnd(r) }}, r)
		case bandwidth > 0:
			handler.ServeHTTP(&slowWriter{ResponseWriter: w, bytesPerSecond: bandwidth, due: time.Now()}, r)
		default:
			handler.ServeHTTP(w, r)
		}
	})
}

func (s *Server) awaitEnd(r *http.Request) {
	select {
	case <-r.Context().Done():
	case <-s.closed:
	}
}

// halfWriter sends half of a body, calls then, and drops the connection.
type halfWriter struct {
	http.ResponseWriter
	then    func()
	written int
}

func (w *halfWriter) Write(p []byte) (int, error) {
	length, err := strconv.Atoi(w.Header().Get("Content-Length"))
	if err != nil {
		length = len(p)
	}
	if left := length/2 - w.written; len(p) >= left {
		_, _ = w.ResponseWriter.Write(p[:left])
		_ = http.NewResponseController(w.ResponseWriter).Flush()
		w.then()
		panic(http.ErrAbortHandler)
	}
	w.written += len(p)
	return w.ResponseWriter.Write(p)
}

// slowWriter paces a body. Like a real link, it saves up little while the reader pauses.
type slowWriter struct {
	http.ResponseWriter
	bytesPerSecond int64
	due            time.Time
}

func (w *slowWriter) Write(p []byte) (int, error) {
	const shortestSleep, longestCredit = 5 * time.Millisecond, 20 * time.Millisecond
	if earliest := time.Now().Add(-longestCredit); w.due.Before(earliest) {
		w.due = earliest
	}
	w.due = w.due.Add(time.Duration(int64(len(p)) * int64(time.Second) / w.bytesPerSecond))
	if ahead := time.Until(w.due); ahead > shortestSleep {
		time.Sleep(ahead)
	}
	return w.ResponseWriter.Write(p)
}
