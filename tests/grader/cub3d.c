/* A cub3D with no window. It is right unless BUGS names some of the planted ones. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static char text[1 << 20], *rows[4096];
static int height;

static int bug(const char *name)
{
    return getenv("BUGS") && strstr(getenv("BUGS"), name);
}

static void lose(size_t size)
{
    for (int n = 0; n < 4; n++)
        rows[0] = malloc(size);
    rows[0] = NULL;
}

/* The name makes this a leak of the graphics library's own. */
static void mlx_lose(void)
{
    lose(100);
}

static void fail(const char *why)
{
    if (bug("leak") && !strcmp(why, "starts"))
        lose(10);
    if (bug("leak"))
        mlx_lose();
    if (bug("one-line") && !strcmp(why, "starts"))
        fprintf(stderr, "Error: %s\n", why);
    else
        fprintf(stderr, "\033[31mError\n\033[0m%s\n", why);
    exit(1);
}

static void read_color(char *value)
{
    for (int n = 0; n < 3; n++) {
        size_t digits = strspn(value, "0123456789");
        if (!digits || digits > 3 || atoi(value) > 255 + !!bug("256"))
            fail("color");
        value += digits;
        if (*value++ != (n < 2 ? ',' : 0))
            fail("color");
    }
}

static void read_texture(const char *path)
{
    char start[4] = "";
    FILE *file = fopen(path, "r");
    if (!file || fread(start, 1, 4, file) != 4 || memcmp(start, bug("png") ? "\x89PNG" : "/* X", 4))
        fail("texture");
    fclose(file);
}

static int read_element(char *line, int seen)
{
    const char *words[] = {"NO ", "SO ", "WE ", "EA ", "F ", "C "};
    for (int n = 0; n < 6; n++) {
        if (strncmp(line, words[n], strlen(words[n])) || seen >> n & 1)
            continue;
        if (bug("order") && seen != (1 << n) - 1)
            fail("order");
        line += strlen(words[n]);
        line += strspn(line, " ");
        n < 4 ? read_texture(line) : read_color(line);
        return seen | 1 << n;
    }
    fail("element");
    return 0;
}

static int is_outside(int x, int y)
{
    if (bug("past-end") && y >= height)
        return rows[y][x] == ' ';
    return x < 0 || y < 0 || y >= height || x >= (int)strlen(rows[y]) || rows[y][x] == ' ';
}

static void check_map(void)
{
    int starts = 0;
    for (int y = 0; y < height; y++)
        for (int x = 0; rows[y][x]; x++) {
            if (!strchr(" 01NSEW", rows[y][x]))
                fail("cell");
            starts += !!strchr("NSEW", rows[y][x]);
            if (!strchr(" 1", rows[y][x]) && (is_outside(x - 1, y) || is_outside(x + 1, y)
                                              || is_outside(x, y - 1) || is_outside(x, y + 1)))
                fail("open");
        }
    if (starts != 1)
        fail("starts");
}

int main(int count, char **words)
{
    char *ending = count == 2 || (count > 2 && bug("any-count")) ? strrchr(words[1], '.') : NULL;
    char *rest = text, *line;
    FILE *file = ending && !strcmp(ending, ".cub") ? fopen(words[1], "r") : NULL;
    int seen = 0;
    if (!file)
        fail("file");
    if (!fread(text, 1, sizeof text - 1, file))
        fail("empty");
    while ((line = strsep(&rest, "\n")))
        if (seen != 63 && *line)
            seen = read_element(line, seen);
        else if (*line || (height && rest))
            rows[height++] = line;
    check_map();
    if (bug("asset") && access("hud/gun.xpm", R_OK))
        fail("gun");
    pause();
}
