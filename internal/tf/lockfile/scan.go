package lockfile

import (
	"strings"
	"unicode/utf8"
	"unique"
	"unsafe"
)

// scanPlainBlocks reads a lock that is laid out as the engines write it, many
// times faster than HCL's parser. For any other layout plain is false.
func scanPlainBlocks(src []byte) (blocks []block, plain bool) {
	if !utf8.Valid(src) {
		return nil, false
	}
	// A copy would double what ten thousand locks keep in memory.
	s := scanner{rest: strings.TrimPrefix(unsafe.String(unsafe.SliceData(src), len(src)), byteOrderMark)}
	for s.next(); !s.done; s.next() {
		if s.line == "" || s.line[0] == '#' && !strings.ContainsRune(s.line, 0) {
			continue
		}
		b, ok := s.block()
		if !ok {
			return nil, false
		}
		blocks = append(blocks, b)
	}
	return blocks, true
}

type scanner struct {
	rest, line string
	number     int
	done       bool
}

func (s *scanner) next() {
	s.done = s.rest == ""
	line, rest, ended := strings.Cut(s.rest, "\n")
	if ended {
		line = strings.TrimSuffix(line, "\r")
	}
	s.line, s.rest = line, rest
	s.number++
}

// take returns the string between before and after, and moves on, if that is the whole line.
func (s *scanner) take(before, after string) (text, bool) {
	value, starts := strings.CutPrefix(s.line, before)
	value, ends := strings.CutSuffix(value, after)
	if !starts || !ends || !isPlain(value) {
		return text{}, false
	}
	// A slice of the file would keep all of it in memory, and a repository's locks repeat the same hashes.
	taken := text{unique.Make(value).Value(), s.number}
	s.next()
	return taken, true
}

// block reads one provider block, and stops on its last line.
func (s *scanner) block() (b block, ok bool) {
	if b.address, ok = s.take(`provider "`, `" {`); !ok {
		return b, false
	}
	if b.version, ok = s.take(`  version     = "`, `"`); !ok {
		b.version, _ = s.take(`  version = "`, `"`)
	}
	b.constraints, _ = s.take(`  constraints = "`, `"`)
	if s.line == "  hashes = [" {
		b.hashesLine = s.number
		s.next()
		for s.line != "  ]" {
			hash, ok := s.take(`    "`, `",`)
			if !ok {
				return b, false
			}
			b.hashes = append(b.hashes, hash)
		}
		s.next()
	}
	return b, s.line == "}"
}
