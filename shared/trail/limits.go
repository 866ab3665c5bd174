package trail

import (
	"context"
	"errors"
	"fmt"
	"io"
)

// These stop a damaged or crafted file, and are far above real input: CloudTrail sends at most 256 KB in a record,
// and its logs inflate about 10 times.
const (
	maxRecord = 4 << 20
	maxRow    = 2 << 20
	// maxBlankRows is above the height of a spreadsheet.
	maxBlankRows = 2_000_000
	maxDepth     = 200
	// maxWrapping bounds lists within lists, and JSON within JSON strings.
	maxWrapping = 8
	// maxLayers bounds compression within compression, and maxArchives archives within archives.
	maxLayers   = 3
	maxArchives = 2
	// maxZstdWindow is what "zstd --long" uses.
	maxZstdWindow = 128 << 20
	// maxAlike bounds the rows that only their number tells apart.
	maxAlike = 10_000
	// maxBadRun unreadable records in a row end a file.
	maxBadRun = 1000
	// maxProblems is how many of a file's unreadable records are described.
	maxProblems = 3
)

var (
	errTooLarge  = fmt.Errorf("a record is larger than the limit of %d MiB", maxRecord>>20)
	errTooBlank  = fmt.Errorf("a run of blank space is longer than the limit of %d MiB", maxRecord>>20)
	errRowTooBig = fmt.Errorf("a row is larger than the limit of %d MiB; is a closing quote missing?", maxRow>>20)
	errTooDeep   = fmt.Errorf("nested deeper than the limit of %d levels", maxDepth)
	errWrapped   = fmt.Errorf("lists or messages are nested deeper than the limit of %d levels", maxWrapping)
	errLayers    = fmt.Errorf("compressed more often than the limit of %d times", maxLayers)
	errArchives  = fmt.Errorf("archives are nested deeper than the limit of %d levels", maxArchives)
	errBadRun    = fmt.Errorf("gave up at the limit of %d unreadable records in a row", maxBadRun)
	errTruncated = errors.New("truncated: it ends in the middle of a record or list")
)

// inflationLimits bound how many times its size a file may inflate to, once it is beyond a size.
// The first stops mere repetition early; the second leaves room for a storm of nearly equal records.
var inflationLimits = []struct{ beyond, times int64 }{{8 << 20, 200}, {256 << 20, 100}}

// meter counts the bytes of a file as it is stored.
type meter struct {
	ctx      context.Context
	source   io.Reader
	progress func(int)
	total    int64
	// inflated counts the bytes out of each layer of compression, over all the files of an archive.
	// The last is for payloads inside JSON.
	inflated     [maxLayers + 1]int64
	overInflated bool
}

func (m *meter) Read(into []byte) (int, error) {
	if err := m.ctx.Err(); err != nil {
		return 0, err
	}
	n, err := m.source.Read(into)
	m.total += int64(n)
	m.report(n)
	return n, withoutPath(err)
}

func (m *meter) report(n int) {
	if m.progress != nil {
		m.progress(n)
	}
}

// meteredAt reads a zip archive. It adds nothing to the total, since crafted entries can share their bytes.
type meteredAt struct {
	*meter
	file io.ReaderAt
}

func (m meteredAt) ReadAt(into []byte, offset int64) (int, error) {
	if err := m.ctx.Err(); err != nil {
		return 0, err
	}
	n, err := m.file.ReadAt(into, offset)
	m.report(n)
	return n, withoutPath(err)
}

// limit holds what comes out of a layer of compression in proportion to the stored file.
func (m *meter) limit(content io.Reader, layer int) io.Reader {
	return &inflated{source: content, stored: m, total: &m.inflated[layer]}
}

type inflated struct {
	source io.Reader
	stored *meter
	total  *int64
}

func (f *inflated) Read(into []byte) (int, error) {
	for _, limit := range inflationLimits {
		if *f.total > limit.beyond && *f.total > limit.times*f.stored.total {
			f.stored.overInflated = true
			return 0, fileError{fmt.Errorf("inflates past the limit of %d times its size; if it is genuine, unpack it first", limit.times)}
		}
	}
	n, err := f.source.Read(into)
	*f.total += int64(n)
	return n, packingError(err)
}
