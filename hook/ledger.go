package hook

import (
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"ssg/internal/filelock"
	"ssg/internal/locate"
	"ssg/internal/owner"
)

// The ledgers, with their format version.
const (
	callsLedger = "calls.v1"
	turnsLedger = "turns.v1"
)

const (
	buckets     = 1024
	bucketSlots = 4
	slotSize    = 64
	keptFor     = 24 * time.Hour
)

// ledger is what hook processes remember for each other: a hash table in one file of at most 257 KiB. A new
// entry pushes out the oldest of its bucket, so the file never needs cleaning. Losing an entry costs at worst
// a second record or a second question.
type ledger struct {
	file *os.File
	err  error
}

type digest [16]byte

// entry is one slot, as it is on disk.
type entry struct {
	Key     digest
	Updated int64 // Unix milliseconds.

	// Of a call.
	RecordID    uint64
	Decided     uint64   // What was asked and decided.
	Passing     uint64   // Its Decided if it passes at the next hook: rewritten, or after an "always allow".
	Stamp       uint64   // The client's time of the event.
	Hooks       [2]uint8 // How many hooks saw it: the client's own, and Claude Code's.
	BreakerOpen bool     // The circuit breaker opened on it.
	Finished    bool     // Its outcome is recorded.
	Answer      answerState

	// Count is a conversation's denials or holds, and of a call how many hooks found that it may change files.
	Count uint8

	HeldSeconds uint16 // How long after Updated the first hook of a call waits for a person.
}

func (e entry) age() time.Duration { return time.Since(time.UnixMilli(e.Updated)).Abs() }

// withLedger runs use while no other process has the ledger.
func withLedger(dirs locate.Dirs, name string, use func(*ledger)) error {
	path := filepath.Join(dirs.RunDir(), name)
	file, err := owner.Create(path, os.O_RDWR)
	if err != nil {
		return err
	}
	defer file.Close()
	unlock, err := filelock.Take(path, bookkeepingWait)
	if err != nil {
		return err
	}
	defer unlock()
	l := ledger{file: file}
	use(&l)
	return l.err
}

// get returns the entry under key, or a blank one.
func (l *ledger) get(key digest) entry {
	if found, _ := l.find(key); found.Key == key && found.age() < keptFor {
		return found
	}
	return entry{Key: key}
}

func (l *ledger) put(e entry) {
	_, offset := l.find(e.Key)
	e.Updated = time.Now().UnixMilli()
	slot, err := binary.Append(nil, binary.LittleEndian, e)
	if err == nil {
		_, err = l.file.WriteAt(slot, offset)
	}
	l.err = errors.Join(l.err, err)
}

// find returns the slot that holds key, else the oldest of its bucket.
func (l *ledger) find(key digest) (found entry, offset int64) {
	// The first bucket stays empty, because Windows keeps others from the byte that is locked.
	start := (1 + int64(binary.LittleEndian.Uint16(key[:])%buckets)) * bucketSlots * slotSize
	var bucket [bucketSlots * slotSize]byte
	if _, err := l.file.ReadAt(bucket[:], start); err != nil && !errors.Is(err, io.EOF) {
		l.err = errors.Join(l.err, err)
	}
	for i := range bucketSlots {
		var slot entry
		_, _ = binary.Decode(bucket[i*slotSize:], binary.LittleEndian, &slot) // Any 64 bytes are an entry.
		if slot.Key == key {
			return slot, start + int64(i*slotSize)
		}
		if i == 0 || slot.age() > found.age() {
			found, offset = slot, start+int64(i*slotSize)
		}
	}
	return found, offset
}

func digestOf(parts ...string) digest {
	hash := sha256.New()
	for _, part := range parts {
		_, _ = io.WriteString(hash, strconv.Itoa(len(part))+":")
		_, _ = io.WriteString(hash, part)
	}
	return digest(hash.Sum(nil))
}

func hashOf(parts ...string) uint64 {
	sum := digestOf(parts...)
	return binary.LittleEndian.Uint64(sum[:])
}
