# For tests of the remote cache: an nginx of our own on loopback, and machines with no state.

PATH=$PATH:/usr/sbin

# Nothing of the caller's may send a request, or a credential, anywhere else.
unset "${!AWS_@}" "${!KE_ASSETS_REMOTE_@}" KE_ASSETS_CACHE_LIMIT SSL_CERT_FILE GITHUB_ACTIONS
unset http_proxy https_proxy all_proxy HTTPS_PROXY ALL_PROXY

# free_ports COUNT: on one line.
free_ports() {
    "$PYTHON" -ISc '
import socket, sys
held = [socket.create_server(("127.0.0.1", 0)) for _ in range(int(sys.argv[1]))]
print(*(each.getsockname()[1] for each in held))' "$1"
}

# nginx_frame DIRECTIVES: the configuration of a single process that stays within this folder.
nginx_frame() {
    echo "daemon off; master_process off; pid nginx.pid; events {} http { access_log off;"
    printf '%s_temp_path spool;\n' client_body proxy fastcgi uwsgi scgi
    echo "$1 }"
}

make_certificate() {
    openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key.pem \
        -out certificate.pem -subj /CN=test -addext subjectAltName=IP:127.0.0.1,DNS:localhost 2>/dev/null
}

# serve [DIRECTIVES [OTHER_DIRECTIVES]]: serves store/ by WebDAV at $URL, and at $OTHER_URL as
# another host would. Requests are logged in requests.log and other.log.
serve() {
    command -v nginx >/dev/null || skip "nginx is missing; run make deps"
    stop_server
    [[ -n ${PORT-} ]] || read -r PORT OTHER_PORT < <(free_ports 2)
    export URL=http://127.0.0.1:$PORT/team OTHER_URL=http://127.0.0.1:$OTHER_PORT/team
    mkdir -p store
    rm -f requests.log other.log nginx.pid
    nginx_frame 'include site.conf;' >nginx.conf
    cat >site.conf <<END
    log_format json escape=json '{"method": "\$request_method", "uri": "\$request_uri", '
        '"status": \$status, "connection": \$connection, "time": \$msec, "host": "\$http_host", '
        '"authorization": "\$http_authorization", "x-amz-date": "\$http_x_amz_date", '
        '"x-amz-content-sha256": "\$http_x_amz_content_sha256", '
        '"x-amz-security-token": "\$http_x_amz_security_token"}';
    limit_req_zone \$server_port zone=pace:1m rate=20r/s;
    root store;
    dav_methods PUT;
    create_full_put_path on;
    client_max_body_size 0;
    server {
        listen 127.0.0.1:$PORT ${LISTEN-};
        access_log requests.log json;
        set \$other_port $OTHER_PORT;
        ${1-}
    }
    server {
        listen 127.0.0.1:$OTHER_PORT;
        access_log other.log json;
        ${2-}
    }
END
    nginx -p "$PWD" -c nginx.conf -e nginx.log 3>&- &
    SERVER=$!
    disown
    wait_for test -s nginx.pid
}

stop_server() {
    [[ -n ${SERVER-} ]] || return 0
    kill -KILL "$SERVER"
    wait_for test ! -e "/proc/$SERVER/fd/0"
    SERVER=
}

# requests FILTER: a jq filter applied to the list of requests. A cook's first one asks for
# the note that shards leave.
requests() {
    jq -src "$1" requests.log
}

new_machine() {
    rm -rf out "$KE_ASSETS_CACHE"
}

# some_jobs COUNT [LINE]...: src/1.job and so on, all different.
some_jobs() {
    local count=$1 number
    shift
    for ((number = 1; number <= count; number++)); do
        printf '%s\n' "say $number" "$@" >"src/$number.job"
    done
}

# big_job NAME KIB: a job whose product has that size.
big_job() {
    printf 'say %s%0*d' "$1" "$(($2 * 1024))" 0 >"src/$1.job"
}

# objects [FOLDER]: the entries in a remote's or a cache's folder.
objects() {
    find "${1:-store}" -type f -path '*/jobs/*' | sort
}

# traffic: "fetched uploaded" of the last cook.
traffic() {
    jq -r '"\(.remote.fetched) \(.remote.uploaded)"' result.json
}

no_warning() {
    same "$(jq -c '[.messages[].message]' result.json)" '[]'
}

# one_warning TEXT: the last cook said that and nothing else, and its result is right.
one_warning() {
    contains "$(jq -r '.messages[].message' result.json)" "$1"
    same "$(jq -c '[.ok, (.messages | length), .remote.ok]' result.json)" '[true,1,false]'
    equals_clean_build
}
