package store

import (
	"bufio"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/mcps/mcps/memory/internal/journal"
)

// Export writes the entries as JSON Lines: those of the namespace or, each with its namespace, all.
func (s *Store) Export(ctx context.Context, to io.Writer, all bool) error {
	out := bufio.NewWriter(to)
	lines := json.NewEncoder(out)
	lines.SetEscapeHTML(false)
	return s.view(ctx, func(c *journal.Catalogue) error {
		for _, slot := range c.Slots {
			if slot.Removed || !all && slot.Namespace != s.namespace {
				continue
			}
			entry, err := c.Read(slot)
			if err != nil {
				return err
			}
			line := exported{Entry: entry}
			if all {
				line.Namespace = &slot.Namespace
			}
			if err := lines.Encode(line); err != nil {
				return err
			}
		}
		return out.Flush()
	})
}

// An exported entry with no namespace is imported into the importer's.
type exported struct {
	Namespace *string `json:"namespace,omitempty"`
	Entry
}

// Imported counts what became of the entries of an import.
type Imported struct {
	Added, Present int
	// Conflicts are the ids that the store has with other text, which it kept.
	Conflicts []string
}

// Import adds the entries of an export, or of a knowledge graph. It adds nothing
// if a line is bad, and nothing twice.
func (s *Store) Import(ctx context.Context, from io.Reader) (Imported, error) {
	lines, err := parseImport(from)
	if err != nil {
		return Imported{}, err
	}
	s.imported.Store(true) // it may be an export of the folder's notes
	return s.importLines(ctx, lines)
}

// IsStore reports whether a path is for ImportStore: a folder, or a journal.
func IsStore(path string) bool {
	info, err := os.Stat(path)
	return err == nil && (info.IsDir() || journal.IsFile(path))
}

// ImportStore is Import for all the namespaces of another store, which is left as it is.
func (s *Store) ImportStore(ctx context.Context, path string) (Imported, error) {
	records, err := readStore(ctx, path)
	if err != nil {
		return Imported{}, err
	}
	s.imported.Store(true) // this is how the notes of the folder reach a database
	lines := make([]exported, len(records))
	for i, r := range records {
		lines[i] = exported{&r.Namespace, r.Entry}
	}
	return s.importLines(ctx, lines)
}

func readStore(ctx context.Context, path string) (records []journal.Record, err error) {
	source := journal.InFile(path)
	if !journal.IsFile(path) {
		source = journal.InFile(filepath.Join(path, journalName))
	}
	if !source.Exists() {
		if !hasOlder(path) {
			return nil, fmt.Errorf("nothing was imported: the folder %s has no %s", path, journalName)
		}
		return readOlder(path)
	}
	err = source.View(ctx, func(c *journal.Catalogue) error {
		for _, slot := range c.Slots {
			if slot.Removed {
				continue
			}
			entry, err := c.Read(slot)
			if err != nil {
				return err
			}
			records = append(records, journal.Record{Namespace: slot.Namespace, Entry: entry})
		}
		return nil
	})
	return records, err
}

func (s *Store) importLines(ctx context.Context, lines []exported) (result Imported, err error) {
	err = s.update(ctx, func(c *journal.Catalogue) (fresh []journal.Record, _ error) {
		result = Imported{} // the change may be a repeat
		added := map[journal.Key]Entry{}
		now := time.Now()
		for _, line := range lines {
			r := s.recordOf(line, now)
			earlier, taken := added[r.Key()]
			if slot := c.Find(r.Key()); slot != nil {
				stored, err := c.Read(slot)
				if err != nil {
					return nil, err
				}
				earlier = stored
				taken = true
			}
			switch {
			case !taken:
				fresh = append(fresh, r)
				added[r.Key()] = r.Entry
			case earlier.Name == r.Name && earlier.Content == r.Content:
				result.Present++
			default:
				result.Conflicts = append(result.Conflicts, r.ID)
			}
		}
		result.Added = len(fresh)
		return fresh, nil
	})
	if err != nil {
		return Imported{}, err
	}
	return result, s.index.Update(ctx)
}

func (s *Store) recordOf(line exported, now time.Time) journal.Record {
	r := journal.Record{Namespace: s.namespace, Entry: line.Entry}
	if line.Namespace != nil {
		r.Namespace = *line.Namespace
	}
	if r.ID == "" {
		// The same text gets the same id, so that an import can be repeated.
		sum := sha256.Sum256(fmt.Appendf(nil, "%q%q%q", r.Name, r.Content, r.Tags))
		r.ID = fmt.Sprintf("%x", sum[:8])
	}
	if r.CreatedAt == "" {
		r.CreatedAt = stamp(now)
	}
	return r
}
