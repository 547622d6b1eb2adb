package checkpoint

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"hash/crc32"
	"io/fs"
	"iter"
	"os"
	"strings"
	"unsafe"
)

// A manifest is a project's tree as it was last walked. It is only a cache: without it, the next walk is a first one.
//
// After its heading come batches, each with its length and checksum. A batch holds a listing for each directory
// that a walk found changed, which replaces the earlier one. Listings stay encoded until something in them differs.
type manifest struct {
	listings map[string]string // By the directory's path below the root, with slashes. The root's is "".
	size     int               // Of the file.
	intact   bool              // Whether a batch can be appended.
}

const manifestHeading = "ssg manifest 1\n"

// refsKey starts the key under which a manifest has the refs of the repository in a directory.
const refsKey = "\x00"

// listing is one directory.
type listing struct {
	self State
	// stamp covers the directory's names and the options. It is 0 if they have to be read again.
	stamp uint64
	// ignored is the stamp of git's files when it was asked whether the directory is ignored.
	ignored uint64
	// packs is the stamp of git's packs, if a file here counts on git to hold it.
	packs   uint64
	entries []entry // Sorted by name. Of a directory, only the kind is set.
}

type entry struct {
	name string
	State
}

func (p Project) readManifest() manifest {
	data, _ := os.ReadFile(p.file("manifest")) // See above.
	m := manifest{listings: make(map[string]string, len(data)/1024), size: len(data)}
	data, ok := bytes.CutPrefix(data, []byte(manifestHeading))
	for ok && len(data) > 8 {
		size, sum := int(binary.LittleEndian.Uint32(data)), binary.LittleEndian.Uint32(data[4:])
		if size == 0 || size > len(data)-8 || crc32.ChecksumIEEE(data[8:8+size]) != sum {
			break
		}
		for batch := (decoder{unsafe.String(&data[8], size)}); batch.rest != ""; { // Nothing writes to data.
			if key, value := batch.text(), batch.text(); value == "" {
				delete(m.listings, key)
			} else {
				m.listings[key] = value
			}
		}
		data = data[8+size:]
	}
	m.intact = ok && len(data) == 0
	return m
}

// Tree lists the project's paths as the last walk saw them.
func (p Project) Tree() iter.Seq2[Name, State] {
	return func(yield func(Name, State) bool) {
		for key, data := range p.readManifest().listings {
			if strings.HasPrefix(key, refsKey) {
				continue
			}
			for _, e := range decodeListing(data).entries {
				if !yield(Name(childKey(key, e.name)), e.State) {
					return
				}
			}
		}
	}
}

// updateManifest stores new listings. An empty one removes its key.
func (p Project) updateManifest(room *room, m manifest, updates map[string]string) error {
	for key, value := range updates {
		switch value {
		case m.listings[key]:
			delete(updates, key)
		case "":
			delete(m.listings, key)
		default:
			m.listings[key] = value
		}
	}
	if len(updates) == 0 {
		return nil
	}
	live := 0
	for key, value := range m.listings {
		live += len(key) + len(value)
	}
	path, batch := p.file("manifest"), appendBatch(nil, updates)
	if m.intact && m.size+len(batch) < live+live/4+16<<10 {
		if err := room.take(int64(len(batch)), forRecords); err == nil {
			return p.appendFile(path, batch)
		}
	}
	// The old one goes first: it is out of date, and both may not fit.
	if err := os.Remove(path); err != nil && !isMissing(err) {
		return err
	}
	room.giveBack(int64(m.size))
	data := appendBatch([]byte(manifestHeading), m.listings)
	if err := room.take(int64(len(data)), forRecords); err != nil {
		return err
	}
	return p.appendFile(path, data)
}

func appendBatch(data []byte, listings map[string]string) []byte {
	start := len(data)
	data = append(data, make([]byte, 8)...)
	for key, value := range listings {
		data = appendText(appendText(data, key), value)
	}
	binary.LittleEndian.PutUint32(data[start:], uint32(len(data)-start-8))
	binary.LittleEndian.PutUint32(data[start+4:], crc32.ChecksumIEEE(data[start+8:]))
	return data
}

// What a walk has to do about an entry whose stamp is the same. It stands before the entry's state, so that an
// unchanged directory is checked without decoding any.
const (
	doNothing = iota
	doDescend
	doSave
)

func (l listing) encode() string {
	data := appendState(nil, l.self)
	for _, number := range []uint64{l.stamp, l.ignored, l.packs} {
		data = binary.AppendUvarint(data, number)
	}
	var state []byte
	for _, e := range l.entries {
		todo := byte(doSave)
		if e.Kind == Dir {
			todo = doDescend
		} else if e.settled() {
			todo = doNothing
		}
		state = appendState(state[:0], e.State)
		data = binary.LittleEndian.AppendUint64(append(appendText(data, e.name), todo), e.Stamp)
		data = append(binary.AppendUvarint(data, uint64(len(state))), state...)
	}
	return string(data)
}

// decodeHead returns a listing without its entries, and the decoder for those.
func decodeHead(data string) (listing, decoder) {
	d := decoder{data}
	return listing{self: d.state(), stamp: d.number(), ignored: d.number(), packs: d.number()}, d
}

func decodeListing(data string) listing {
	l, d := decodeHead(data)
	for d.rest != "" {
		name, _, stamp, state := d.entry()
		e := entry{name, (&decoder{state}).state()}
		e.Stamp = stamp
		l.entries = append(l.entries, e)
	}
	return l
}

func appendText(data []byte, text string) []byte {
	return append(binary.AppendUvarint(data, uint64(len(text))), text...)
}

func appendState(data []byte, s State) []byte {
	racy := uint64(0)
	if s.Racy {
		racy = 1
	}
	data = binary.AppendUvarint(binary.AppendUvarint(data, uint64(s.Mode)<<1|racy), uint64(s.Size))
	for _, id := range []string{s.Hash, s.Blob} {
		data, _ = hex.AppendDecode(append(data, byte(len(id)/2)), []byte(id)) // Both are hexadecimal.
	}
	return appendText(appendText(appendText(data, string(s.Kind)), string(s.Why)), string(s.Link))
}

// decoder reads data whose checksum is right. Past its end it reads zeros.
type decoder struct{ rest string }

func (d *decoder) bytes(n uint64) string {
	n = min(n, uint64(len(d.rest)))
	taken := d.rest[:n]
	d.rest = d.rest[n:]
	return taken
}

func (d *decoder) number() (n uint64) {
	for shift := 0; d.rest != ""; shift += 7 {
		b := d.bytes(1)[0]
		if n |= uint64(b&0x7f) << shift; b < 0x80 {
			break
		}
	}
	return n
}

func (d *decoder) text() string { return d.bytes(d.number()) }

func (d *decoder) entry() (name string, todo, stamp uint64, state string) {
	name, todo = d.text(), d.number()
	var fixed [8]byte
	copy(fixed[:], d.bytes(8))
	return name, todo, binary.LittleEndian.Uint64(fixed[:]), d.text()
}

func (d *decoder) state() State {
	mode := d.number()
	return State{
		Mode: fs.FileMode(mode >> 1), Racy: mode&1 == 1, Size: int64(d.number()),
		Hash: hex.EncodeToString([]byte(d.text())), Blob: hex.EncodeToString([]byte(d.text())),
		Kind: Kind(d.text()), Why: Why(d.text()), Link: Name(d.text()),
	}
}
