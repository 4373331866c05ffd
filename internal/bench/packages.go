package main

import (
	"archive/zip"
	"debug/elf"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/org/lock-guard/internal/testkit/registrytest"
)

func platforms() []string {
	return []string{"darwin_amd64", "darwin_arm64", "linux_amd64", "linux_arm64"}
}

// realProvider is a provider that conda-forge has.
type realProvider struct {
	name string
	// stripped leaves out the debug information, as the provider's own releases do.
	stripped bool
}

// publish serves p for the four platforms and any others. Each zip holds the one binary, and a file that tells the platforms apart.
func (b *bench) publish(p realProvider, others ...string) (*registrytest.Published, error) {
	var binaries []string
	for _, dir := range b.pluginDirs {
		found, _ := filepath.Glob(filepath.Join(dir, "registry.terraform.io", "hashicorp", p.name, "*", "*", "terraform-provider-*"))
		binaries = append(binaries, found...)
	}
	if len(binaries) == 0 {
		return nil, fmt.Errorf("install conda-forge's terraform-provider-%s, and activate its prefix or name it with -providers", p.name)
	}
	version := filepath.Base(filepath.Dir(filepath.Dir(binaries[0])))
	release := registrytest.Release{Source: "hashicorp/" + p.name, Version: version, ZipFiles: map[string]string{}}
	addBinary := func(w *zip.Writer) error { return compress(w, binaries[0], p.stripped) }
	for _, platform := range append(platforms(), others...) {
		path := filepath.Join(b.zipDir, p.name+"_"+version+"_"+platform+".zip")
		if _, err := os.Stat(path); err != nil {
			fmt.Fprintln(b.log, "building", path)
			if err := writeZip(path, platform, addBinary); err != nil {
				return nil, err
			}
		}
		release.ZipFiles[platform] = path
		addBinary = func(w *zip.Writer) error { return copyBinary(w, path) }
	}
	return b.registry.Publish(release), nil
}

func writeZip(path, platform string, addBinary func(*zip.Writer) error) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	draft, err := os.Create(path + ".draft")
	if err != nil {
		return err
	}
	w := zip.NewWriter(draft)
	mark, err := w.Create("PLATFORM")
	if err == nil {
		_, err = io.WriteString(mark, platform)
	}
	if err := errors.Join(err, addBinary(w), w.Close(), draft.Close()); err != nil {
		return err
	}
	return os.Rename(draft.Name(), path)
}

// compress uses Go's own deflate at its default level, as the tools that release providers do.
func compress(w *zip.Writer, path string, stripped bool) error {
	binary, err := os.Open(path)
	if err != nil {
		return err
	}
	defer binary.Close()
	header := &zip.FileHeader{Name: filepath.Base(path), Method: zip.Deflate}
	header.SetMode(0o755)
	entry, err := w.CreateHeader(header)
	if err != nil {
		return err
	}
	if end := debugOffset(binary); stripped && end > 0 {
		_, err = io.CopyN(entry, binary, end)
	} else {
		_, err = io.Copy(entry, binary)
	}
	return err
}

// debugOffset returns where an ELF file's debug information starts, or zero. The binary is never run, so it may be cut there.
func debugOffset(binary io.ReaderAt) int64 {
	file, err := elf.NewFile(binary)
	if err != nil {
		return 0
	}
	for _, section := range file.Sections {
		if strings.HasPrefix(section.Name, ".debug_") {
			return int64(section.Offset)
		}
	}
	return 0
}

// copyBinary takes the compressed binary from a finished zip.
func copyBinary(w *zip.Writer, path string) error {
	finished, err := zip.OpenReader(path)
	if err != nil {
		return err
	}
	defer finished.Close()
	return w.Copy(finished.File[1])
}

// describe names a release with its sizes.
func describe(p *registrytest.Published) (string, error) {
	archive, err := zip.OpenReader(p.ZipFiles[platforms()[0]])
	if err != nil {
		return "", err
	}
	defer archive.Close()
	binary := archive.File[1]
	return fmt.Sprintf("%s %s (%s zipped, %s unpacked)", strings.TrimPrefix(p.Source, "hashicorp/"), p.Version,
		megabytes(int64(binary.CompressedSize64)), megabytes(int64(binary.UncompressedSize64))), nil
}
