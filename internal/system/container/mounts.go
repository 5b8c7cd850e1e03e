package container

import (
	"regexp"
	"slices"
	"strings"
)

// A mount is one line of /proc/self/mountinfo.
type mount struct {
	source   string // what is mounted, as a path within its file system
	point    string
	system   string // the type of the file system
	readOnly bool
}

var (
	// unescape undoes the kernel's escapes, which are only these.
	unescape = strings.NewReplacer(`\040`, " ", `\011`, "\t", `\012`, "\n", `\134`, `\`)
	// Docker and Podman keep volumes alike. They give one that the user did not name 64 hexadecimal digits.
	volumePath  = regexp.MustCompile(`/([^/]+)/_data$`)
	unnamedForm = regexp.MustCompile(`^[0-9a-f]{64}$`)
)

func parseMounts(table string) []mount {
	var mounts []mount
	for line := range strings.Lines(table) {
		before, after, _ := strings.Cut(line, " - ")
		fields := strings.Split(before, " ")
		if len(fields) < 6 {
			continue
		}
		system, _, _ := strings.Cut(after, " ")
		mounts = append(mounts, mount{
			source: unescape.Replace(fields[3]), point: unescape.Replace(fields[4]), system: system,
			readOnly: slices.Contains(strings.Split(fields[5], ","), "ro"),
		})
	}
	return mounts
}

// volume returns the name of the engine's volume, or "" for another kind of mount.
func (m mount) volume() string {
	if match := volumePath.FindStringSubmatch(m.source); match != nil {
		return match[1]
	}
	return ""
}

// lasts reports whether the next container that is started in the same way has the same files.
func (m mount) lasts() bool {
	// A whole file system in memory was made for this container. A folder in one comes from the host.
	inMemory := m.source == "/" && (m.system == "tmpfs" || m.system == "ramfs")
	return m.point != "" && m.point != "/" && !inMemory && !unnamedForm.MatchString(m.volume())
}

// belowSource takes a path of the host, and returns its part below what is mounted.
// The source lacks the start of that path if the host has its file system somewhere else than at the top.
func (m mount) belowSource(hostPath string) (rest string, ok bool) {
	if m.source == "/" {
		return "", false
	}
	_, rest, ok = strings.Cut(hostPath+"/", m.source+"/")
	return rest, ok
}
