/* cook_mazes SOURCE OUTPUT [KEY=VALUE]...
 *
 * Cooks a tree with one more cooker. A maze is rows of text; its product is a byte each for the
 * width and the height, and then a byte for each cell: 1 for a wall, else 0. */
#include <ke/cook.h>

#include <stdio.h>
#include <string.h>

enum {
    HEADER_SIZE = 2,
    SIDE_LIMIT = 255
};

static const ke_setting maze_settings[] = {
    { .key = "maze.wall", .initial = "#", .help = "The characters that stand for a wall." },
};

static ke_status cook_maze(ke_job *job)
{
    const char *walls = ke_job_text(job, "maze.wall");
    const char *row = (const char *)ke_job_source(job).data; /* a source ends in zeros */
    const size_t width = strcspn(row, "\r\n");
    if (width == 0 || width > SIDE_LIMIT)
        return ke_job_error(job, NULL, "a maze is 1 to %d cells wide", SIDE_LIMIT);

    uint8_t *maze = ke_job_alloc(job, HEADER_SIZE + width * SIDE_LIMIT, 1);
    uint8_t *cell = maze + HEADER_SIZE;
    uint32_t height = 0;
    for (; *row; row += width + strspn(row + width, "\r\n")) {
        const ke_place place = { .line = ++height };
        if (height > SIDE_LIMIT)
            return ke_job_error(job, &place, "a maze has at most %d rows", SIDE_LIMIT);
        if (strcspn(row, "\r\n") != width)
            return ke_job_error(job, &place, "this row is not %zu cells wide", width);
        for (size_t x = 0; x < width; x++)
            *cell++ = strchr(walls, row[x]) != NULL;
    }
    maze[0] = (uint8_t)width;
    maze[1] = (uint8_t)height;

    const ke_product_desc product = {
        .struct_size = sizeof product,
        .bytes = { maze, (size_t)(cell - maze) },
    };
    return ke_job_emit(job, &product);
}

static const ke_cooker maze_cooker = {
    .struct_size = sizeof(ke_cooker),
    .name = "maze",
    .extensions = "maze",
    .version = 1,
    .settings = maze_settings,
    .setting_count = sizeof maze_settings / sizeof *maze_settings,
    .cook = cook_maze,
};

static void print_message(void *user, const ke_message *message)
{
    FILE *stream = user;
    fputs(message->path ? message->path : "cook_mazes", stream);
    if (message->line > 0)
        fprintf(stream, ":%u", (unsigned)message->line);
    fprintf(stream, ": %s: %s\n", ke_severity_name(message->severity), message->text);
}

int main(int argc, char **argv)
{
    const ke_cooker *const cookers[] = { &maze_cooker };
    ke_cook_main(cookers, 1);
    if (argc < 3) {
        fputs("usage: cook_mazes SOURCE OUTPUT [KEY=VALUE]...\n", stderr);
        return 2;
    }
    const ke_cook_desc desc = {
        .struct_size = sizeof desc,
        .source = argv[1],
        .output = argv[2],
        .settings = (const char *const *)argv + 3,
        .setting_count = (size_t)argc - 3,
        .cookers = cookers,
        .cooker_count = 1,
        .on_message = print_message,
        .user = stderr,
    };
    ke_cook_summary summary;
    ke_error err;
    if (ke_cook(&desc, &summary, &err) != KE_OK) {
        fprintf(stderr, "cook_mazes: %s\n", err.message);
        return 1;
    }
    printf("%llu cooked, %llu cached, %llu unchanged\n", (unsigned long long)summary.cooked,
           (unsigned long long)summary.cached, (unsigned long long)summary.unchanged);
    return 0;
}
