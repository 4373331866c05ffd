package module

import (
	"bytes"
	"encoding/binary"
)

// resourceList packs a document's resources into one string, since they are
// most of what is kept of a large repository: a slice raises the peak memory of a
// run by a tenth. Each is its line, then its key and its provider, each after its length.
type resourceList string

func (r resource) packInto(list *bytes.Buffer) {
	number := func(n int) { list.Write(binary.AppendUvarint(list.AvailableBuffer(), uint64(n))) }
	number(r.line)
	for _, text := range [...]string{r.key, r.provider} {
		number(len(text))
		list.WriteString(text)
	}
}

// all yields the resources in order.
func (l resourceList) all(yield func(resource) bool) {
	number := func() int {
		n, size := binary.Uvarint([]byte(l[:min(len(l), binary.MaxVarintLen32)]))
		l = l[size:]
		return int(n)
	}
	text := func() string {
		length := number()
		value := string(l[:length])
		l = l[length:]
		return value
	}
	for l != "" {
		if !yield(resource{line: number(), key: text(), provider: text()}) {
			return
		}
	}
}
