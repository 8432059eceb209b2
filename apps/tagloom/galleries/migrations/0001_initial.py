import django.db.models.deletion
import tagloom.galleries.models
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        ('projects', '0001_initial'),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name='Picture',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('digest', models.CharField(max_length=64, unique=True)),
                ('width', models.PositiveIntegerField()),
                ('height', models.PositiveIntegerField()),
                ('captured_at', models.DateTimeField(null=True)),
                ('fingerprint', models.BigIntegerField(default=0)),
                ('keywords', models.JSONField(null=True)),
            ],
        ),
        migrations.CreateModel(
            name='Gallery',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(blank=True, max_length=1000)),
                ('video', models.CharField(blank=True, max_length=64)),
                ('priority', models.SmallIntegerField(default=0, help_text='Higher ones are handed out first.')),
                ('project', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='galleries', to='projects.project')),
            ],
            options={
                'verbose_name_plural': 'galleries',
            },
        ),
        migrations.CreateModel(
            name='Assignment',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('user', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('gallery', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='assignments', to='galleries.gallery')),
            ],
        ),
        migrations.CreateModel(
            name='Image',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('path', models.CharField(max_length=1000)),
                ('key', models.TextField(editable=False)),
                ('position', models.PositiveIntegerField()),
                ('rank', models.FloatField(default=tagloom.galleries.models.random_rank)),
                ('duty', models.CharField(blank=True, choices=[('gold', 'Gold'), ('audit', 'Audit')], max_length=5)),
                ('deleted_at', models.DateTimeField(null=True)),
                ('time_ms', models.BigIntegerField(null=True)),
                ('start_ms', models.BigIntegerField(null=True)),
                ('end_ms', models.BigIntegerField(null=True)),
                ('finished', models.BooleanField(default=False)),
                ('submitted', models.PositiveSmallIntegerField(default=0)),
                ('newest_tag_id', models.BigIntegerField(default=0)),
                ('revision', models.BigIntegerField(default=0)),
                ('gallery', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='images', to='galleries.gallery')),
                ('project', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='images', to='projects.project')),
                ('picture', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='images', to='galleries.picture')),
            ],
        ),
        migrations.AddIndex(
            model_name='gallery',
            index=models.Index(fields=['project', 'priority'], name='galleries_g_project_54ad5d_idx'),
        ),
        migrations.AddConstraint(
            model_name='gallery',
            constraint=models.UniqueConstraint(fields=('project', 'name'), name='one_gallery_a_name'),
        ),
        migrations.AddConstraint(
            model_name='assignment',
            constraint=models.UniqueConstraint(fields=('gallery', 'user'), name='assigned_once'),
        ),
        migrations.AddIndex(
            model_name='image',
            index=models.Index(fields=['project', 'deleted_at', 'id'], name='galleries_i_project_3041fa_idx'),
        ),
        migrations.AddIndex(
            model_name='image',
            index=models.Index(fields=['gallery', 'position'], name='galleries_i_gallery_dd7047_idx'),
        ),
        migrations.AddIndex(
            model_name='image',
            index=models.Index(fields=['project', 'revision'], name='galleries_i_project_12d821_idx'),
        ),
        migrations.AddIndex(
            model_name='image',
            index=models.Index(condition=models.Q(('deleted_at', None), ('finished', False)), fields=['project', 'gallery', 'position'], name='open_images'),
        ),
        migrations.AddIndex(
            model_name='image',
            index=models.Index(condition=models.Q(('deleted_at', None), ('finished', False)), fields=['project', 'rank'], name='open_by_rank'),
        ),
        migrations.AddIndex(
            model_name='image',
            index=models.Index(fields=['project', 'duty'], name='galleries_i_project_be3963_idx'),
        ),
        migrations.AddIndex(
            model_name='image',
            index=models.Index(condition=models.Q(('deleted_at', None), ('finished', False)), fields=['project', 'deleted_at', 'id', 'finished'], name='open_by_id'),
        ),
        migrations.AddConstraint(
            model_name='image',
            constraint=models.UniqueConstraint(fields=('project', 'key'), name='one_image_a_path'),
        ),
    ]
