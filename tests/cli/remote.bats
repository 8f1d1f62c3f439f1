# The remote cache when it works: a folder, HTTP, and what S3 and credentials put on the wire.
# shellcheck disable=SC2016,SC2030,SC2031 # nginx has variables too, and each test its own exports

load common
load jobs
load remote

teardown() {
    stop_server
}

# round_trip URL: one machine fills the remote, and the next cooks nothing.
round_trip() {
    some_jobs 3
    big_job big 1500
    cook --remote "$1" --remote-write
    no_warning
    same "$(counts), $(traffic)" "4 0 0 0, 0 4"
    new_machine
    cook --remote "$1"
    no_warning
    same "$(counts), $(traffic)" "0 4 0 0, 4 0"
    equals_clean_build
}

@test "a folder is shared, by its path or a file URL" {
    round_trip "$PWD/team cache"
    new_machine
    cook --remote "file://$PWD/team%20cache/"
    same "$(traffic)" "4 0"
}

@test "a remote folder among the sources is not cooked" {
    round_trip src/shared
    same "$(names)" "1.job 2.job 3.job big.job"
}

@test "HTTP is shared, in the layout of a folder" {
    serve
    round_trip "$URL"
    new_machine
    cook --remote store/team
    same "$(traffic)" "4 0"
}

@test "nothing is written without --remote-write, and a local hit asks for nothing" {
    serve
    some_jobs 2
    cook --remote "$URL"
    rm -r out
    cook --remote "$URL"
    same "$(requests 'map(.method) | unique')" '["GET"]'
    same "$(requests 'map(.uri) | unique | length'), $(requests length)" "3, 4"
}

@test "a warm local cache uploads just what the remote lacks" {
    serve
    some_jobs 2
    cook --remote "$URL" --remote-write
    some_jobs 3
    cook
    rm -r out
    cook --remote "$URL" --remote-write
    same "$(counts), $(traffic)" "0 3 0 0, 0 1"
    same "$(objects | wc -l)" 3
}

@test "unchanged sources fill a new remote, and are cooked only where no cache has them" {
    some_jobs 2
    job src/parent.job 'child part say inner'
    cook
    cook --remote team --remote-write
    no_warning
    same "$(counts), $(traffic)" "0 0 3 0, 0 4"
    rm "$(objects team | head -n 1)"
    cook --remote team --remote-write
    same "$(counts), $(traffic)" "0 0 3 0, 0 1"
    rm -r "$KE_ASSETS_CACHE"
    cook --remote other --remote-write
    same "$(counts), $(traffic)" "3 0 0 0, 0 4"
    new_machine
    cook --remote team
    same "$(counts)" "0 3 0 0"
}

@test "a remote that cannot be reached is reported, even where nothing needs it" {
    serve
    some_jobs 1
    cook
    cook --remote "$URL"
    no_warning
    same "$(requests length)" 1
    stop_server
    KE_ASSETS_REMOTE_TIMEOUT=1 cook --remote "$URL"
    one_warning "going on without it"
    cook --remote absent
    one_warning "there is no such folder"
}

@test "a mistyped URL is not taken for a folder, nor are its credentials shown" {
    local url
    for url in me:SECRET@localhost/a http//me:SECRET@localhost //me:SECRET@localhost/a \
        SECRET@localhost 'localhost/a?token=SECRET' file:///me:SECRET@localhost; do
        run -2 ke-assets cook src -o out --remote "$url" --remote-write
        contains "$output" "credentials come from the environment"
        [[ $output != *SECRET* ]]
    done
    some_jobs 1
    cook --remote "$PWD/workspace@2/cache" --remote-write
    same "$(traffic)" "0 1"
}

@test "a machine with no state hits each variant of a job with includes" {
    serve
    job src/a.job 'include lib/first.inc' 'child part say inner'
    job src/lib/first.inc 'include second.inc' 'include absent.inc'
    for word in one two; do
        job src/lib/second.inc "say $word"
        cook --remote "$URL" --remote-write
    done
    for word in one two; do
        job src/lib/second.inc "say $word"
        new_machine
        cook --remote "$URL"
        same "$(counts), $(text a.job)" "0 1 0 0, plain:$word(missing)"
    done
    job src/lib/absent.inc 'say !'
    new_machine
    cook --remote "$URL"
    same "$(counts), $(text a.job)" "1 0 0 0, plain:two!"
}

@test "raw files, cheap jobs and failures never travel" {
    serve
    put src/notes.txt hello
    put src/level.json '{}'
    job src/bad.job 'error no'
    run -1 cook --remote "$URL" --remote-write
    same "$(requests 'map(.method)')" '["GET","GET"]'
}

@test "connections are kept" {
    serve
    some_jobs 50
    cook -j 2 --remote "$URL" --remote-write
    same "$(requests length)" 101
    (($(requests 'map(.connection) | unique | length') <= 24))
}

@test "libcurl is loaded only for a remote on a server" {
    not_on_wine calls
    serve
    some_jobs 1
    LD_DEBUG=files cook --remote "$URL" 2>first.log
    LD_DEBUG=files cook --remote team --remote-write 2>second.log
    grep -q libcurl first.log
    run ! grep -q libcurl second.log
}

@test "a token or a password is sent as pasted, without its line end" {
    serve 'if ($http_authorization != "Bearer t0ken") { return 401; }'
    KE_ASSETS_REMOTE_TOKEN=$'t0ken\r\n' round_trip "$URL"
    echo 'ci:{PLAIN}pa55' >passwords
    serve "auth_basic cache; auth_basic_user_file $PWD/passwords;"
    new_machine
    KE_ASSETS_REMOTE_USER=ci KE_ASSETS_REMOTE_PASSWORD=pa55 cook --remote "$URL"
    same "$(traffic)" "4 0"
    new_machine
    KE_ASSETS_REMOTE_USER=ci KE_ASSETS_REMOTE_PASSWORD=s3cret cook --remote "$URL" 2>stderr
    one_warning "HTTP 401 (check KE_ASSETS_REMOTE_TOKEN"
    run ! grep -r s3cret stderr result.json out cache
}

@test "S3 requests are signed as Signature Version 4 says" {
    serve
    export AWS_ENDPOINT_URL=http://127.0.0.1:$PORT/ AWS_REGION=eu-west-3
    export AWS_ACCESS_KEY_ID=tester AWS_SECRET_ACCESS_KEY=s3cret/+:x AWS_SESSION_TOKEN=t0ken/+=
    round_trip 's3://team/my game+é/'
    rm -r out
    cook --remote 's3://team/my game+é' --remote-write
    [[ -d 'store/team/my game+é/jobs' ]]
    same "$(requests 'map(.method) | unique')" '["GET","HEAD","PUT"]'
    same "$(requests 'map(.["x-amz-security-token"]) | unique')" '["t0ken/+="]'
    same "$("$PYTHON" "$REPO/tests/tools/sigv4_check.py" tester s3cret/+:x eu-west-3 <requests.log)" 19
}

@test "S3 without keys is read anonymously" {
    serve
    AWS_ENDPOINT_URL_S3=http://127.0.0.1:$PORT AWS_ENDPOINT_URL=$OTHER_URL round_trip s3://team
    same "$(requests 'map(.authorization) | unique')" '[""]'
}

@test "credentials follow a redirect on the same host, and none to another" {
    local credentials='map(.authorization + .["x-amz-security-token"] != "") | unique'
    serve 'location /old { rewrite ^/old(.*) /team$1 redirect; }
           location /team { return 307 http://127.0.0.1:$other_port$request_uri; }'
    KE_ASSETS_REMOTE_TOKEN=t0ken round_trip "http://127.0.0.1:$PORT/old"
    new_machine
    KE_ASSETS_REMOTE_USER=ci KE_ASSETS_REMOTE_PASSWORD=s3cret cook --remote "$URL"
    new_machine
    AWS_ENDPOINT_URL=http://127.0.0.1:$PORT AWS_ACCESS_KEY_ID=tester AWS_SECRET_ACCESS_KEY=s3cret \
        AWS_SESSION_TOKEN=t0ken cook --remote s3://team
    same "$(traffic)" "4 0"
    same "$(requests "$credentials")" '[true]'
    same "$(jq -sc "$credentials" other.log)" '[false]'
}

@test "HTTPS checks the certificate, and is never redirected to HTTP" {
    make_certificate
    LISTEN=ssl serve "ssl_certificate $PWD/certificate.pem; ssl_certificate_key $PWD/key.pem;"'
        location /plain { return 307 http://127.0.0.1:$other_port$request_uri; }'
    SSL_CERT_FILE=certificate.pem round_trip "https://localhost:$PORT/team"
    new_machine
    SSL_CERT_FILE=certificate.pem cook --remote "https://localhost:$PORT/plain"
    one_warning "HTTP 307"
    [[ ! -s other.log ]]
    new_machine
    make_certificate
    SSL_CERT_FILE=certificate.pem cook --remote "https://localhost:$PORT/team"
    one_warning certificate
    not_on_wine tls
    new_machine
    cook --remote "https://localhost:$PORT/team"
    one_warning certificate
}

@test "a wrong URL or variable is refused, and no secret is repeated" {
    serve
    export AWS_ENDPOINT_URL=http://127.0.0.1:$PORT
    refused() {
        run -2 ke-assets cook src -o out --remote "$1"
        contains "$output" "$2"
        [[ $output != *s3cret* ]]
    }
    refused "http://ci:s3cret@127.0.0.1:$PORT/team" "credentials come from the environment"
    refused "$URL?signature=s3cret" "credentials come from the environment"
    refused "s3://tester:s3cret@team" "credentials come from the environment"
    refused "s3://s3cret@team" "credentials come from the environment"
    refused "ftp://127.0.0.1:$PORT/s3cret" "a remote is a folder, or"
    refused "http:/team" "http[s]://HOST"
    refused "file://store" "file:///ABSOLUTE/PATH"
    KE_ASSETS_REMOTE_TOKEN=$'s3cret\nX: y' refused "$URL" "more than one line"
    KE_ASSETS_REMOTE_TIMEOUT=soon refused "$URL" "a number of seconds"
    AWS_SECRET_ACCESS_KEY=s3cret refused s3://team "set both AWS_ACCESS_KEY_ID and"
    AWS_REGION=a/b refused s3://team "AWS_REGION must be"
    AWS_ENDPOINT_URL=127.0.0.1:$PORT refused s3://team "AWS_ENDPOINT_URL must be"
    [[ ! -s requests.log ]]
}

@test "a command that cooks sees no credential" {
    put src/a.in text
    put src/ke-assets.json '{"rules": [{"match": "*.in", "set": {"type": "command",
        "command.run": ["sh", "-c", "env >\"$0\"", "{output}"]}}]}'
    AWS_SECRET_ACCESS_KEY=s3cret AWS_SESSION_TOKEN=s3cret KE_ASSETS_REMOTE_PASSWORD=s3cret \
        KE_ASSETS_REMOTE_TOKEN=s3cret OTHER=kept cook --allow-commands
    contains "$(text a.in)" OTHER=kept
    run ! grep -r s3cret out cache
}

@test "a result is found in the remote though this machine cooked another include first" {
    mkdir team
    job src/a.job 'include part.inc'
    job src/part.inc 'say old'
    cook
    job src/part.inc 'say new'
    test-assets cook src -o elsewhere --cache other-cache --remote "$PWD/team" --remote-write
    cook --remote "$PWD/team"
    same "$(counts) $(text a.job)" '0 1 0 0 plain:new'
}
