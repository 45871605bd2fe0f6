"""Jupyter's own conformance suite."""

import jupyter_kernel_test


class TestProtocol(jupyter_kernel_test.KernelTests):
    kernel_name = "hnfalab"
    language_name = "go"
    file_extension = ".go"

    code_hello_world = '%%\nfmt.Println("hello, world")'
    code_stderr = '%%\nfmt.Fprintln(os.Stderr, "oops")'
    code_generate_error = "%fit"
    code_inspect_sample = "%fit"
    completion_samples = ({"text": "%summ", "matches": {"%summary"}},)
    code_display_data = ({"code": "%prior 1:2", "mime": "text/plain"},)
