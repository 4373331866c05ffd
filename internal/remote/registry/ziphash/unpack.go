package ziphash

import (
	"context"
	"crypto/sha256"
	"errors"
	"hash"
	"hash/crc32"
	"io"

	"github.com/org/lock-guard/internal/remote/registry/inflate"
)

// content describes an entry's unpacked bytes.
type content struct {
	sum  [sha256.Size]byte
	crc  uint32
	size uint64
}

// unpacker hashes the entries of one zip, one at a time, within the limit on their total size.
type unpacker struct {
	ctx         context.Context
	limit, used int64
	decoder     inflate.Decoder
	buffer      []byte
	digest      hash.Hash
	current     content
}

func newUnpacker(ctx context.Context, limit int64) *unpacker {
	return &unpacker{ctx: ctx, limit: limit, buffer: make([]byte, 32<<10), digest: sha256.New()}
}

// inflate hashes one deflate stream, and reads no byte beyond it.
func (u *unpacker) inflate(name string, in *input) (content, error) {
	return u.describe(name, func() error { return u.decoder.Copy(u, in.Reader) })
}

func (u *unpacker) hash(name string, r io.Reader) (content, error) {
	return u.describe(name, func() error {
		_, err := io.CopyBuffer(u, r, u.buffer)
		return err
	})
}

// describe describes what write writes to u.
func (u *unpacker) describe(name string, write func() error) (content, error) {
	u.digest.Reset()
	u.current = content{}
	if err := write(); err != nil {
		if !errors.As(err, new(*MalformedError)) {
			err = malformed("its entry %.100q is damaged", name)
		}
		return content{}, err
	}
	u.digest.Sum(u.current.sum[:0])
	return u.current, nil
}

func (u *unpacker) Write(p []byte) (int, error) {
	if u.used += int64(len(p)); u.used > u.limit {
		return 0, malformed("it unpacks to more than the limit of %d MiB", u.limit>>20)
	}
	u.digest.Write(p)
	u.current.crc = crc32.Update(u.current.crc, crc32.IEEETable, p)
	u.current.size += uint64(len(p))
	return len(p), u.ctx.Err()
}
