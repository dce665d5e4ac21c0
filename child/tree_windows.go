package child

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/windows"
)

const defaultPath = ""

var ntResumeProcess = windows.NewLazySystemDLL("ntdll.dll").NewProc("NtResumeProcess")

func sameVariable(a, b string) bool { return strings.EqualFold(a, b) }

// A Guard has nothing to do on Windows: a job ends when its last handle closes.
type Guard struct{ StopTimeout time.Duration }

// Prepare does nothing.
func (*Guard) Prepare() {}

// Close does nothing.
func (*Guard) Close() {}

// Check says why cmd's arguments can't be delivered unchanged.
func Check(cmd Command) error {
	if path, err := Find(cmd); err == nil {
		_, err = newLaunch(path, cmd.Args[1:])
		return err
	}
	return nil // a missing program is for Start to report
}

func startProcess(path string, cmd Command, files []*os.File, flags uint32) (*os.Process, error) {
	l, err := newLaunch(path, cmd.Args[1:])
	if err != nil {
		return nil, err
	}
	cmd.Env = append(l.env, cmd.Env...)
	system := &syscall.SysProcAttr{CmdLine: l.line, CreationFlags: flags}
	return os.StartProcess(l.program, nil, &os.ProcAttr{Env: cmd.environment(), Files: files, Sys: system})
}

// spawnAttached starts a program on our console, and in no job, which would end its daemons.
func spawnAttached(path string, cmd Command, files []*os.File) (process *os.Process, kill func(), err error) {
	process, err = startProcess(path, cmd, files, 0)
	return process, func() { _ = process.Kill() }, err
}

// A tree is a job object.
type tree struct{ job windows.Handle }

func spawn(path string, cmd Command, _ *Guard, files []*os.File) (*os.Process, *tree, error) {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return nil, nil, fmt.Errorf("can't make a job object: %w", err)
	}
	t := &tree{job}
	// Suspended, so that it starts nothing before it is in the job. With a hidden console
	// of its own, no window opens, and a Ctrl+C reaches only us, as with a process group.
	process, err := startProcess(path, cmd, files, windows.CREATE_SUSPENDED|windows.CREATE_NO_WINDOW)
	if err == nil {
		if err = t.adopt(process.Pid); err != nil {
			err = errors.Join(fmt.Errorf("can't put the program in a job object: %w", err), process.Kill())
		}
	}
	if err != nil {
		t.release()
		return nil, nil, err
	}
	return process, t, nil
}

func (t *tree) adopt(pid int) error {
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	if _, err := windows.SetInformationJobObject(t.job, windows.JobObjectExtendedLimitInformation,
		uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits))); err != nil {
		return err
	}
	process, err := windows.OpenProcess(windows.PROCESS_SET_QUOTA|windows.PROCESS_TERMINATE|windows.PROCESS_SUSPEND_RESUME, false, uint32(pid))
	if err != nil {
		return err
	}
	defer func() { _ = windows.CloseHandle(process) }()
	if err := windows.AssignProcessToJobObject(t.job, process); err != nil {
		return err
	}
	if status, _, _ := ntResumeProcess.Call(uintptr(process)); status != 0 {
		return windows.NTStatus(status)
	}
	return nil
}

// Windows has no request to terminate that a console program would hear.
func (t *tree) terminate() (asked bool) { return false }
func (t *tree) kill()                   { _ = windows.TerminateJobObject(t.job, 1) }
func (t *tree) release()                { _ = windows.CloseHandle(t.job) }

func (t *tree) alive() bool {
	var accounting struct {
		_      [4]int64
		_, _   uint32
		active uint32
		_      uint32
	}
	err := windows.QueryInformationJobObject(t.job, windows.JobObjectBasicAccountingInformation,
		uintptr(unsafe.Pointer(&accounting)), uint32(unsafe.Sizeof(accounting)), nil)
	return err == nil && accounting.active > 0
}
