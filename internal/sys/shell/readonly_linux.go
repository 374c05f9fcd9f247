package shell

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"unsafe"

	"golang.org/x/sys/unix"

	"skillrun/internal/sys/paths"
)

// startReadonly starts a command that can write only to the given folders, to harmless devices and to
// the user's caches. On a kernel without Landlock the command runs unconfined.
func startReadonly(cmd *exec.Cmd, writable, guarded []string, offline bool) error {
	version := landlockVersion()
	if version == 0 {
		return cmd.Start()
	}
	rights := writeRights(version)
	attr := unix.LandlockRulesetAttr{Handled_access_fs: rights}
	if offline && version >= 4 {
		attr.Handled_access_net = unix.LANDLOCK_ACCESS_NET_CONNECT_TCP
	}
	ruleset, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, uintptr(unsafe.Pointer(&attr)), unsafe.Sizeof(attr), 0)
	if errno != 0 {
		return os.NewSyscallError("landlock_create_ruleset", errno)
	}
	defer unix.Close(int(ruleset))
	for _, folder := range writable {
		if err := allow(ruleset, folder, rights); err != nil {
			return fmt.Errorf("letting it write to %s: %w", folder, err)
		}
	}
	// A device or cache that this machine lacks needs no rule.
	for _, device := range []string{"null", "zero", "full", "tty", "ptmx", "pts"} {
		_ = allow(ruleset, "/dev/"+device, unix.LANDLOCK_ACCESS_FS_WRITE_FILE)
	}
	for _, cache := range caches(cmd.Env, guarded...) {
		_ = allow(ruleset, cache, rights)
	}
	return onSpareThread(func() error {
		if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
			return os.NewSyscallError("prctl", err)
		}
		if _, _, errno := unix.Syscall(unix.SYS_LANDLOCK_RESTRICT_SELF, ruleset, 0, 0); errno != 0 {
			return os.NewSyscallError("landlock_restrict_self", errno)
		}
		return cmd.Start()
	})
}

// landlockVersion is 0 for a kernel without Landlock.
func landlockVersion() uintptr {
	version, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, 0, 0, unix.LANDLOCK_CREATE_RULESET_VERSION)
	if errno != 0 {
		return 0
	}
	return version
}

// writeRights are the ways to change files that a version of Landlock can deny.
func writeRights(version uintptr) uint64 {
	var rights uint64 = unix.LANDLOCK_ACCESS_FS_WRITE_FILE |
		unix.LANDLOCK_ACCESS_FS_REMOVE_DIR | unix.LANDLOCK_ACCESS_FS_REMOVE_FILE |
		unix.LANDLOCK_ACCESS_FS_MAKE_DIR | unix.LANDLOCK_ACCESS_FS_MAKE_REG | unix.LANDLOCK_ACCESS_FS_MAKE_SYM |
		unix.LANDLOCK_ACCESS_FS_MAKE_SOCK | unix.LANDLOCK_ACCESS_FS_MAKE_FIFO |
		unix.LANDLOCK_ACCESS_FS_MAKE_CHAR | unix.LANDLOCK_ACCESS_FS_MAKE_BLOCK
	if version >= 2 {
		rights |= unix.LANDLOCK_ACCESS_FS_REFER
	}
	if version >= 3 {
		rights |= unix.LANDLOCK_ACCESS_FS_TRUNCATE
	}
	return rights
}

func allow(ruleset uintptr, path string, rights uint64) error {
	fd, err := unix.Open(path, unix.O_PATH|unix.O_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer unix.Close(fd)
	rule := unix.LandlockPathBeneathAttr{Allowed_access: rights, Parent_fd: int32(fd)}
	_, _, errno := unix.Syscall6(unix.SYS_LANDLOCK_ADD_RULE, ruleset, unix.LANDLOCK_RULE_PATH_BENEATH, uintptr(unsafe.Pointer(&rule)), 0, 0, 0)
	if errno != 0 {
		return errno
	}
	return nil
}

// onSpareThread calls f on a thread that ends with it, so that nothing else runs under what f gives up.
func onSpareThread(f func() error) error {
	done := make(chan error)
	go func() {
		runtime.LockOSThread()
		if unix.Gettid() == unix.Getpid() {
			// The main thread never ends. While it is held here, the next attempt gets another.
			defer runtime.UnlockOSThread()
			done <- onSpareThread(f)
			return
		}
		done <- f()
	}()
	return <-done
}

// caches are the folders without which compilers and linters cannot even read a project. One that holds
// a guarded folder or lies in it is left out.
func caches(env []string, guarded ...string) (folders []string) {
	vars := map[string]string{}
	for _, entry := range env {
		name, value, _ := strings.Cut(entry, "=")
		vars[name] = value
	}
	// setting is a path below the folder that a variable names, or below its default in the home folder.
	setting := func(name, inHome, below string) string {
		if folder, _, _ := strings.Cut(vars[name], ":"); folder != "" {
			return filepath.Join(folder, below)
		}
		return filepath.Join(vars["HOME"], inHome, below)
	}
	add := func(folder string) bool {
		target := paths.Real(folder)
		apart := filepath.IsAbs(folder) && !paths.Within(target, guarded) &&
			!slices.ContainsFunc(guarded, func(dir string) bool { return paths.Within(paths.Real(dir), []string{target}) })
		if apart {
			folders = append(folders, folder)
		}
		return apart
	}
	for _, folder := range []string{setting("XDG_CACHE_HOME", ".cache", ""), vars["GOCACHE"], vars["GOMODCACHE"]} {
		if add(folder) {
			_ = os.MkdirAll(folder, 0o700) // on a fresh machine the command could not make it
		}
	}
	add(setting("GOPATH", "go", "pkg"))
	add(setting("CARGO_HOME", ".cargo", "registry"))
	add(setting("npm_config_cache", ".npm", ""))
	add("/dev/shm")
	return folders
}
