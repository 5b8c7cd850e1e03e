package container

import (
	"fmt"
	"strings"
	"testing"
)

// engines is what Docker mounts in every container of an image that declares the volume /tmp.
var engines = `1 0 0:50 / / rw,relatime - overlay overlay rw,lowerdir=/a
2 1 0:51 / /proc rw,nosuid - proc proc rw
3 1 0:52 / /dev rw,nosuid - tmpfs tmpfs rw
4 1 8:1 /var/lib/docker/containers/abc/hosts /etc/hosts rw - ext4 /dev/vda rw
5 1 8:1 /usr/bin/tini /usr/sbin/docker-init ro - ext4 /dev/vda rw
6 1 8:1 /var/lib/docker/volumes/` + strings.Repeat("0f", 32) + `/_data /tmp rw master:1 - ext4 /dev/vda rw
`

// with takes mounts as "SOURCE POINT OPTIONS SYSTEM".
func with(mounts ...string) *Container {
	var table strings.Builder
	table.WriteString(engines)
	for _, m := range mounts {
		f := strings.Fields(m)
		fmt.Fprintf(&table, "9 1 8:1 %s %s %s - %s x rw\n", f[0], f[1], f[2], f[3])
	}
	return &Container{mounts: parseMounts(table.String())}
}

func TestWhatOutlastsAContainer(t *testing.T) {
	for _, c := range []struct {
		mount, path string
		kept        bool
	}{
		{"/var/lib/docker/volumes/mcps-data/_data /store rw ext4", "/store/new/a.json", true},
		{"/var/lib/docker/volumes/mcps-data/_data /store rw ext4", "/store2/a.json", false},
		{"/home/me/a.json /store/a.json rw ext4", "/store/a.json", true},
		{"/home/me/a.json /store/a.json rw ext4", "/store/b.json", false},
		{"/ /store rw tmpfs", "/store/a.json", false},
		{"/ /store rw nfs4", "/store/a.json", true},
		{"/of-the-host /store rw tmpfs", "/store/a.json", true},
		{`/home/me /my\040store rw ext4`, "/my store/a.json", true},
		{"/tmp/p /tmp/p rw ext4", "/tmp/p/a", true},
		{"/tmp/p /tmp/p rw ext4", "/tmp/q/a", false},
		{"/home/me /store rw ext4", "/store/../a.json", false},
	} {
		if kept := with(c.mount).Keeps(c.path); kept != c.kept {
			t.Errorf("with %s, %s is kept: %v", c.mount, c.path, kept)
		}
	}
	if (&Container{}).Keeps("/data") || !Find(nil).Keeps("/data") {
		t.Error("unknown mounts must keep nothing, and a machine everything")
	}
}

func TestRefusalsSayWhatToDo(t *testing.T) {
	project := with("/me/shop /workspace rw ext4") // from a host with a file system at /home
	for want, err := range map[string]error{
		"add -v mcps-data:/data to":          with().CheckStore("/data/a/b.json", "/data/a"),
		"add -v mcps-data:/custom/path to":   with().CheckStore("/custom/path/b.json", "/custom/path"),
		"here that path is /workspace/a/b.c": project.CheckFile("/home/me/shop/a/b.c"),
		"use a path in /workspace":           project.CheckFile("/home/me/shopping/b.c"),
		"Add -v FOLDER:/workspace":           with().CheckFile("/root/a"),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	accepted := Find([]string{Marker + "=x", Temporary + "= Yes"})
	if accepted.CheckStore("/dev/shm/a", "/dev/shm") != nil || accepted.CheckFile("/dev/shm/a") != nil {
		t.Error("a loss that the user has accepted was refused")
	}
}

func TestTheProjectIsFound(t *testing.T) {
	for _, c := range []struct {
		mounts   []string
		usesData bool
		want     string
	}{
		{nil, false, ""},
		{[]string{"/a /app rw ext4", "/b /workspace ro ext4"}, false, "/workspace"},
		{[]string{"/a /app rw ext4", "/b /app/vendor ro ext4", "/k /root/.ssh ro ext4", "/f /a.yaml ro ext4"}, false, "/app"},
		{[]string{"/a /one rw ext4", "/b /two rw ext4"}, false, ""},
		{[]string{"/a /data rw ext4"}, false, "/data"},
		{[]string{"/a /data rw ext4"}, true, ""},
		{[]string{"/volumes/v/_data /data rw ext4", "/a /usr/src/app rw ext4"}, false, "/usr/src/app"},
	} {
		isFolder := func(name string) bool { return !strings.HasSuffix(name, ".yaml") }
		if got := with(c.mounts...).project(c.usesData, isFolder); got != c.want {
			t.Errorf("with %q the project is %q, not %q", c.mounts, got, c.want)
		}
	}
}

func TestOnlyARefusalByLoopbackIsExplained(t *testing.T) {
	for failure, explained := range map[string]bool{
		"dial tcp 127.0.0.1:8123: connect: connection refused":   true,
		"dial tcp [::1]:22: connect: connection refused":         true,
		"dial tcp 192.168.1.2:8123: connect: connection refused": false,
		"localhost refused the credentials":                      false,
	} {
		if got := with().Advice(failure); strings.Contains(got, "container itself") != explained || Find(nil).Advice(failure) != "" {
			t.Errorf("%s: %q", failure, got)
		}
	}
}

func FuzzMounts(f *testing.F) {
	f.Add(engines, "/tmp/a")
	f.Add("9 1 8:1 /a /b rw - ext4 x rw\n", "/b/c")
	f.Fuzz(func(t *testing.T, table, path string) {
		c := &Container{mounts: parseMounts(table)}
		if m := c.mountOf(path); c.CheckFile(path) == nil && (m.point == "/" || !strings.HasPrefix(path, strings.TrimSuffix(m.point, "/"))) {
			t.Errorf("%q is taken to be kept by %+v", path, m)
		}
	})
}
