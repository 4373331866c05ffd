package modfetch

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ulikunitz/xz"

	"github.com/org/lock-guard/internal/repo/treefs"
	"github.com/org/lock-guard/internal/testkit/gittest"
	"github.com/org/lock-guard/internal/testkit/registrytest"
)

func zipOf(content files) []byte {
	packed := map[string][]byte{}
	for name, text := range content {
		packed[name] = []byte(text)
	}
	return registrytest.Zip(packed)
}

func tarOf(t testing.TB, content files, extra ...tar.Header) []byte {
	var packed bytes.Buffer
	writer := tar.NewWriter(&packed)
	var errs []error
	for name, text := range content {
		errs = append(errs, writer.WriteHeader(&tar.Header{Name: name, Mode: 0o644, Size: int64(len(text))}))
		_, err := io.WriteString(writer, text)
		errs = append(errs, err)
	}
	for _, header := range extra {
		errs = append(errs, writer.WriteHeader(&header))
	}
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
	_ = writer.Close() // It objects to an extra header that lies about its size.
	return packed.Bytes()
}

func compressed(t testing.TB, format archiveFormat, content []byte) []byte {
	var packed bytes.Buffer
	var writer io.WriteCloser = gzip.NewWriter(&packed)
	var err error
	if format == tarXzFormat {
		if writer, err = xz.NewWriter(&packed); err != nil {
			t.Fatal(err)
		}
	}
	if _, err = writer.Write(content); errors.Join(err, writer.Close()) != nil {
		t.Fatal("cannot compress")
	}
	return packed.Bytes()
}

func TestArchives(t *testing.T) {
	t.Parallel()
	server := registrytest.New(t)
	content := files{"./net-1.0/main.tf": marked("net"), "./net-1.0/README.md": "words"}
	plain := tarOf(t, content, tar.Header{Typeflag: tar.TypeXGlobalHeader, PAXRecords: map[string]string{"comment": "x"}})
	bzipped, err := os.ReadFile(filepath.Join("testdata", "net.tar.bz2"))
	if err != nil {
		t.Fatal(err)
	}
	config := newConfig(t, server.CertFile())
	for name, archive := range map[string][]byte{
		"n.zip": zipOf(content), "windows.zip": zipOf(files{`net\main.tf`: marked("net")}), "n.tar": plain, "n.tar.bz2": bzipped,
		"n.tgz": compressed(t, tarGzipFormat, plain), "n.tar.xz": compressed(t, tarXzFormat, plain),
	} {
		address := server.ServeFile(name, archive) + "//*"
		wantMark(t, New(config), request(address, ""), "net")
		wantMark(t, New(offline(config)), request(address, ""), "net")
	}

	archive := zipOf(files{"main.tf": marked("bare")})
	address := server.ServeFile("download", archive) + "?archive=zip"
	wantMark(t, New(config), request(address, ""), "bare")
	wantUnread(t, New(config), address+"&checksum=sha256:"+strings.Repeat("0", 64), "checksum is")
	summed := fmt.Sprintf("%s&checksum=sha256:%x", address, sha256.Sum256(archive))
	wantMark(t, New(config), request(summed, ""), "bare")

	server.ServeFile("download", zipOf(files{"main.tf": marked("replaced")}))
	wantMark(t, New(config), request(address, ""), "replaced")
	server.ResetRequests()
	wantMark(t, New(config), request(summed, ""), "bare")
	if server.Count() != 0 {
		t.Errorf("a cached archive with a checksum was asked for: %v", server.Requests())
	}
}

func TestAnArchiveIsHeldToItsFileOfChecksums(t *testing.T) {
	t.Parallel()
	server := registrytest.New(t)
	config, archive := newConfig(t, server.CertFile()), zipOf(files{"main.tf": marked("net")})
	address := server.ServeFile("net.zip", archive) + "?checksum=file:" + server.ServeFile("SUMS", nil)
	wantUnread(t, New(config), address, "has no line for it")
	server.ServeFile("SUMS", fmt.Appendf(nil, "%x  other.zip\n%x  ./net.zip\n", sha256.Sum256(nil), sha256.Sum256(archive)))
	wantMark(t, New(config), request(address, ""), "net")
	server.ServeFile("net.zip", zipOf(files{"main.tf": marked("replaced")}))
	wantUnread(t, New(config), address, "checksum is")
}

func TestUnfitArchives(t *testing.T) {
	t.Parallel()
	var lying bytes.Buffer
	writer := zip.NewWriter(&lying)
	if _, err := writer.CreateRaw(&zip.FileHeader{Name: "main.tf", UncompressedSize64: 1 << 40}); errors.Join(err, writer.Close()) != nil {
		t.Fatal("cannot write the zip")
	}
	deep := files{}
	for i := range 200 {
		deep[fmt.Sprint(i, strings.Repeat("/d", 600))] = ""
	}
	whole := compressed(t, tarGzipFormat, tarOf(t, files{"main.tf": marked("net")}))
	server := registrytest.New(t)
	f := New(newConfig(t, server.CertFile()))
	for name, c := range map[string]struct {
		archive []byte
		part    string
	}{
		"up.zip":    {zipOf(files{"a/../../main.tf": ""}), "leads out"},
		"up.tar":    {tarOf(t, files{`..\main.tf`: ""}), "leads out"},
		"huge.zip":  {lying.Bytes(), "1024 MiB unpacked"},
		"huge.tar":  {tarOf(t, nil, tar.Header{Name: "x", Size: 2 << 30}), "1024 MiB unpacked"},
		"deep.zip":  {zipOf(deep), "100000 files"},
		"page.zip":  {[]byte("<html>"), "cannot unpack it as zip"},
		"short.tgz": {whole[:len(whole)-4], "cannot unpack it as tar.gz"},
	} {
		wantUnread(t, f, server.ServeFile(name, c.archive), c.part)
	}
	wantUnread(t, f, "http://files.example.test/n.zip", "not https")

	link := tar.Header{Typeflag: tar.TypeSymlink, Name: "link.tf", Linkname: server.CertFile()}
	pkg := wantMark(t, f, request(server.ServeFile("link.tar", tarOf(t, files{"/main.tf": marked("net")}, link)), ""), "net")
	if content, _ := fs.ReadFile(pkg.Files, "link.tf"); len(bytes.TrimSpace(content)) > 0 {
		t.Errorf("a link was followed: %q", content)
	}
}

func TestPagesThatNameAnotherSource(t *testing.T) {
	t.Parallel()
	source := gittest.Init(t)
	source.Commit("first", files{"a/b/main.tf": marked("git")})
	repositories := gittest.NewServer(t)
	repositories.Add("net", source)
	url, certFile := gittest.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch location, isHeader := map[string]string{"/header": "./n.zip//a?sig=secret", "/loop": "/loop", "/disk": "git::" + source.URL(), "/junk": "junk"}[r.URL.Path]; {
		case r.URL.Path == "/n.zip":
			_, _ = w.Write(zipOf(files{"a/b/main.tf": marked("zip")}))
		case r.URL.Query().Get("terraform-get") != "1":
			http.NotFound(w, r)
		case isHeader:
			w.Header().Set("X-Terraform-Get", location)
		case r.URL.Path == "/meta":
			fmt.Fprintf(w, `<html><head><meta charset=utf-8><meta content="git::%s/net//a" name="terraform-get">`, repositories.URL)
		}
	}))
	config := newConfig(t, certFile)
	config.AllowLocal = true
	f := New(config)
	pkg := wantMark(t, f, request(url+"/header//b?token=secret", ""), "zip")
	if strings.Contains(pkg.ID, "secret") {
		t.Errorf("ID %q", pkg.ID)
	}
	wantMark(t, f, request(url+"/meta//b", ""), "git")
	wantUnread(t, f, url+"/loop", "10 redirects")
	wantUnread(t, f, url+"/disk", "this machine's disk")
	wantUnread(t, f, url+"/junk", "not an address")
	wantUnread(t, f, url+"/page", "put git:: before")
}

func FuzzArchive(f *testing.F) {
	content := files{"a/main.tf": marked("net"), "a": "", "b/": ""}
	f.Add(true, zipOf(content))
	f.Add(false, tarOf(f, files{"a/main.tf": marked("net"), ".git/x": ""}, tar.Header{Typeflag: tar.TypeSymlink, Name: "l", Linkname: "/"}))
	f.Fuzz(func(t *testing.T, isZip bool, archive []byte) {
		format := map[bool]archiveFormat{true: zipFormat, false: tarFormat}[isZip]
		index, err := indexArchive(t.Context(), format, io.NewSectionReader(bytes.NewReader(archive), 0, int64(len(archive))), &memorySpool{})
		if err != nil {
			return
		}
		kept, _ := readContents(treefs.New(index))
		for name := range kept.Files {
			if !treefs.IsTreePath(name) {
				t.Errorf("kept %q", name)
			}
		}
	})
}

type memorySpool struct{ bytes.Buffer }

func (m *memorySpool) ReadAt(buffer []byte, offset int64) (int, error) {
	return bytes.NewReader(m.Bytes()).ReadAt(buffer, offset)
}
