#include "gpu.h"

#include <stdlib.h>

/* The cook has resolved the includes and checked the code, so the driver seldom objects. */
static void attach(GLuint program, const ke_shader *shader, ke_shader_stage stage, GLenum gl_stage)
{
    ke_shader_code code;
    if (!ke_shader_find_code(shader, stage, KE_SHADER_GLSL, &code))
        return;
    const GLuint object = glCreateShader(gl_stage);
    glShaderSource(object, 1, &code.text, NULL);
    glCompileShader(object);
    glAttachShader(program, object);
    glDeleteShader(object);
}

static void destroy(void *user, ke_loading *asset)
{
    (void)user;
    GLuint *program = asset->resource;
    glDeleteProgram(*program);
    free(program);
}

static ke_status create(void *user, ke_loading *asset, ke_error *err)
{
    GLuint *program = malloc(sizeof *program);
    if (!program)
        return gpu_fail(err, KE_ERR_MEMORY, "out of memory");
    asset->resource = program;

    *program = glCreateProgram();
    attach(*program, asset->view, KE_SHADER_VERTEX, GL_VERTEX_SHADER);
    attach(*program, asset->view, KE_SHADER_FRAGMENT, GL_FRAGMENT_SHADER);
    glLinkProgram(*program);
    GLint linked;
    glGetProgramiv(*program, GL_LINK_STATUS, &linked);
    if (linked)
        return KE_OK;
    char log[512];
    glGetProgramInfoLog(*program, sizeof log, NULL, log);
    destroy(user, asset);
    return gpu_fail(err, KE_ERR_UNSUPPORTED, log);
}

ke_status gpu_add_shader_loader(ke_assets *assets, ke_error *err)
{
    const ke_loader loader = {
        .struct_size = sizeof loader,
        .type = KE_TYPE_SHADER,
        .create = create,
        .destroy = destroy,
    };
    return ke_assets_add_loader(assets, &loader, err);
}

GLuint gpu_use_shader(ke_assets *assets, ke_shader_handle shader)
{
    const GLuint *program = ke_shader_get_resource(assets, shader);
    if (!program)
        return 0;
    glUseProgram(*program);
    return *program;
}
