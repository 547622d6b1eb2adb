package checkpoint

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"time"

	"ssg/internal/filelock"
	"ssg/internal/owner"
)

const blockSize = 4096

// onDisk is the room that a file takes: whole blocks, and its entry in a directory that may be half empty.
func onDisk(size int64) int64 { return (size+blockSize-1)/blockSize*blockSize + 192 }

// share is how full the store may get, in 32nds of undo_max_mib, for one kind of write. What matters more
// may fill it further, so that what matters less cannot shut it out.
type share int64

const (
	forLeftovers share = 16 // Files that have found no room before.
	forTree      share = 28
	forNamed     share = 31
	forRecords   share = 32
)

func (s Store) limit(part share) int64 { return s.MaxBytes / 32 * int64(part) }

// spare is how many more bytes leave the disk a tenth of its size free, or 1 GiB. Records may take most of that.
func (s Store) spare(part share) int64 {
	free, total, err := diskSpace(s.Dir)
	if isMissing(err) {
		free, total, err = diskSpace(s.Home)
	}
	if err != nil || total == 0 {
		return s.MaxBytes
	}
	kept := min(total/10, 1<<30)
	if part == forRecords {
		kept /= 16
	}
	return free - kept
}

var errNoRoom = errors.New(NoRoom.Text())

// usage is the store's own account. Bytes are counted before they are written, so a kill can only leave it too high.
type usage struct {
	bytes  int64
	tidied int64 // In Unix time.
}

const usageFormat = "ssg undo store %d\nbytes %20d\ntidied %20d\n"

func (s Store) readUsage() (usage, error) {
	data, _ := os.ReadFile(s.path("usage")) // Then it is counted anew.
	var version int
	var u usage
	_, err := fmt.Sscanf(string(data), "ssg undo store %d\nbytes %d\ntidied %d\n", &version, &u.bytes, &u.tidied)
	if version > Version {
		return u, newerFormat(s.Dir, version)
	}
	if err != nil {
		u = usage{s.measure(), time.Now().Unix()}
	}
	return u, nil
}

// measure counts the store anew.
func (s Store) measure() int64 {
	total := int64(2 * blockSize)                                                       // The account and the pins may not be written yet.
	_ = filepath.WalkDir(s.Dir, func(path string, entry fs.DirEntry, err error) error { // What is gone takes no room.
		if err != nil {
			return nil
		}
		if info, err := entry.Info(); err == nil && path != s.path("objects") {
			total += onDisk(info.Size())
		}
		switch filepath.Base(path) {
		case "log.jsonl", "manifest", "objects": // Appending counts bytes, not blocks.
			total += blockSize
		}
		return nil
	})
	return total
}

// account changes the usage under its lock, which is held only for this long.
func (s Store) account(change func(*usage)) error {
	unlock, err := filelock.Take(s.path("usage.lock"), time.Second)
	if err != nil {
		return err
	}
	defer unlock()
	u, err := s.readUsage()
	if err != nil {
		return err
	}
	change(&u)
	file, err := owner.Create(s.path("usage"), os.O_WRONLY|noFollow)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(file, usageFormat, Version, u.bytes, u.tidied)
	return errors.Join(err, file.Close())
}

// room hands out the store's room to one checkpoint. It draws a little ahead, so that a small file costs no lock.
type room struct {
	store Store
	sync.Mutex
	credit int64
	last   usage // As of the last draw.
	full   bool  // A record did not fit.
}

func (r *room) take(size int64, part share) error {
	r.Lock()
	defer r.Unlock()
	if size > r.credit || r.last.bytes-r.credit+size > r.store.limit(part) {
		fits := false
		err := r.store.account(func(u *usage) {
			u.bytes, r.credit = u.bytes-r.credit, 0
			free := min(r.store.limit(part)-u.bytes, r.store.spare(part))
			if fits = size <= free; fits {
				r.credit = min(free, size+min(r.store.MaxBytes/256, 256<<10))
				u.bytes += r.credit
			}
			r.last = *u
		})
		if err != nil {
			r.credit = 0
			return err
		}
		if !fits {
			r.full = r.full || part == forRecords
			return errNoRoom
		}
	}
	r.credit -= size
	return nil
}

func (r *room) giveBack(size int64) {
	r.Lock()
	defer r.Unlock()
	r.credit += size
}

func (r *room) close() {
	if r.credit > 0 {
		_ = r.store.account(func(u *usage) { u.bytes -= r.credit }) // Else tidying counts anew.
		r.credit = 0
	}
}
