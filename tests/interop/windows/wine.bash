# shellcheck disable=SC2034  # the tests use them
# With KE_WINE set, the tool and its test builds are the Windows ones. The programs that read what
# they make are still the host's, and so are those that commands run, through host.c.

export WINEPREFIX=${WINEPREFIX:-$KE_BUILD/wine} WINEDEBUG=-all
export KE_SYSTEM=windows PATH=$KE_BUILD/windows/bin:$PATH
BUILD_CONFIG=$KE_BUILD/windows/gen/build_config.h
export WINEPATH=Z:${KE_BUILD//\//\\}\\windows\\host

# Each call to the system is a message to Wine's server.
PATIENCE=${PATIENCE:-120}

# Wine turns this into Ctrl-C.
STOP_SIGNAL=INT

# The host's root is this drive.
DRIVE=Z:

# Wine's mode for a file whose list of access has only its owner.
PRIVATE=750

# Windows does not say who holds a lock.
process_named() {
    echo "another process"
}

not_on_wine() {
    local -A causes=(
        [links]="Wine does not show the host's symbolic links"
        [writers]="Wine does not know who has a file open on the host"
        [calls]="it traces or limits a process by Linux's means"
        [files]="it needs POSIX's FIFOs, devices, modes or names"
        [scripts]="it needs sh's lines, #! or the host's PATH"
        [limits]="Wine does not enforce the limits of a Job Object"
        [game]="its game is built for Linux, which links to a folder in another way"
        [length]="Wine cannot resolve a path of more than 260 characters"
        [tls]="Wine does not check a certificate against its own store"
        [speed]="Wine is too slow for so many paths, or such deep ones"
    )
    skip "${causes[$1]:?}"
}
